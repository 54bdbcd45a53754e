# The repository is read-only here. This keeps that from failing what has no need to write to it.

search=$PATH:
while [ -n "$search" ]; do
  folder=${search%%:*}
  search=${search#*:}
  [ "$folder" != "$own" ] && [ -f "$folder/git" ] && [ -x "$folder/git" ] && break
  folder=
done
git=${folder:-/usr/bin}/git

# A hidden file would seem deleted or broken, and a diff would print it. So a copy of the index calls it unchanged.
pass_over_denied_files() {
  [ "$1" = -C ] && place=$2 || place=.
  [ "$("$git" -C "$place" rev-parse --show-toplevel 2>/dev/null)" -ef "$worktree" ] || return
  index=${TMPDIR:-/tmp}/git-index
  if [ ! -e "$index" ]; then
    cp -p "$("$git" -C "$worktree" rev-parse --absolute-git-dir)/index" "$index.$$" || return
    printf '%s\n' "$denied" | tr '\n' '\0' | xargs -0 "$git" -C "$worktree" --literal-pathspecs ls-files -z -- |
      GIT_INDEX_FILE="$index.$$" "$git" -C "$worktree" update-index -z --assume-unchanged --stdin
    mv "$index.$$" "$index"
  fi
  export GIT_INDEX_FILE="$index"
}

case "$1 $2" in
  "config "* | "submodule init" | "submodule update" | "submodule sync") ;;
  *)
    # To compare a file, Git LFS stores it first.
    case " $* " in
      *" status "* | *" diff "* | *" diff-"* | *" blame "* | *" describe "* | *" ls-files "*)
        [ -z "$denied" ] || pass_over_denied_files "$@"
        exec "$git" -c "lfs.storage=${TMPDIR:-/tmp}/git-lfs" "$@"
        ;;
    esac
    exec "$git" "$@"
    ;;
esac

exec 3>&1
complaint=$(LC_ALL=C "$git" "$@" 2>&1 >&3)
status=$?
case "$1 $complaint" in
  # Those that the person has are checked out before the set-up, from outside.
  submodule*"Read-only file system"* | submodule*"not permitted"*)
    missing=$("$git" submodule status | sed -n 's/^-[^ ]* / /p' | tr -d '\n')
    [ -z "$missing" ] && exit 0
    echo "git submodule: this sandbox gets its submodules from the person's checkout, which lacks:$missing." >&2
    echo "They can run \`git submodule update --init --recursive\` there." >&2
    ;;
  # Many installs set up hooks, and fail if they cannot.
  *"could not lock config file"*"Read-only file system"* | *"could not lock config file"*"not permitted"*)
    echo "git config: not saved, since git's settings are read-only in this sandbox." >&2
    exit 0
    ;;
  *) [ -z "$complaint" ] || printf '%s\n' "$complaint" >&2 ;;
esac
exit $status
