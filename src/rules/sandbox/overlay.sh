# Runs outside the walls. bubblewrap mounts no overlay itself before 0.11, but it makes a namespace in which we may.
# So this script first starts itself again in there.

if [ "$1" != --in-namespace ]; then
  walls_path=$PATH
  PATH=$programs
  mkdir -p "$top/$layer" || exit
  # `unshare` gives the user's own ids back, and takes the right to mount away.
  exec bwrap --die-with-parent --dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL \
    /bin/sh "$0" --in-namespace \
    unshare --user --map-user="$(id -u)" --map-group="$(id -g)" \
    env PATH="$walls_path" "$@"
fi
shift

# The names are relative, because a comma or a colon in a path would end its option.
mount_overlay() {
  mkdir -p "$layer/upper" "$layer/work" &&
    mount -n -t overlay -o "userxattr,index=off,lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" overlay "$caches"
}

# A container's own files are on an overlay, which cannot hold the writes of another.
# Several agents may work at once, so each gets only part of the memory.
mount_overlay_in_memory() {
  mount -n -t tmpfs -o size=20% tmpfs "$layer" &&
    mkdir -p "$layer/trial/.trial" &&
    mount_overlay "$caches:$layer/trial" &&
    # Before Linux 6.6 it mounts, but cannot put a new folder in the place of an old one.
    rmdir "$caches/.trial" && mkdir "$caches/.trial" && rmdir "$caches/.trial"
}

(cd "$top" && { mount_overlay "$caches" 2>/dev/null || mount_overlay_in_memory; }) || exit
exec "$@"
