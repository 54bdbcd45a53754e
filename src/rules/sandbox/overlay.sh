# Runs outside the walls. bubblewrap mounts no overlay itself before 0.11, but it makes a namespace in which we may.

walls_path=$PATH
PATH=$programs
mkdir -p "$top/$layer/upper" "$top/$layer/work" || exit

# The names are relative, because a comma or a colon in a path would end its option.
options=userxattr,index=off,lowerdir=$caches,upperdir=$layer/upper,workdir=$layer/work
mount_and_run='(cd "$1" && mount -n -t overlay -o "$2" overlay "$3") && shift 3 && exec "$@"'

# `unshare` gives the user's own ids back, and takes the right to mount away.
exec bwrap --die-with-parent --dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL \
  /bin/sh -c "$mount_and_run" sh "$top" "$options" "$caches" \
  unshare --user --map-user="$(id -u)" --map-group="$(id -g)" \
  env PATH="$walls_path" "$@"
