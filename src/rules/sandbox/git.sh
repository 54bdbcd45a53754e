# Many installs run `git config` to set up hooks, and fail if they cannot. The repository's settings are read-only
# here, so that one refusal passes for success. Everything else is git's own.

search=$PATH:
while [ -n "$search" ]; do
  folder=${search%%:*}
  search=${search#*:}
  [ "$folder" != "$own" ] && [ -f "$folder/git" ] && [ -x "$folder/git" ] && break
  folder=
done
git=${folder:-/usr/bin}/git
[ "$1" = config ] || exec "$git" "$@"

exec 3>&1
complaint=$(LC_ALL=C "$git" "$@" 2>&1 >&3)
status=$?
case $complaint in
  *"could not lock config file"*"Read-only file system"* | *"could not lock config file"*"not permitted"*)
    echo "git config: not saved, since git's settings are read-only in this sandbox." >&2
    exit 0
    ;;
  ?*) printf '%s\n' "$complaint" >&2 ;;
esac
exit $status
