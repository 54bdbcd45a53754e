# Runs inside the walls, before each command line.

# The home folder is an empty one in memory, with only what toolchains need mounted in it.
link() { [ -e "$1" ] || { mkdir -p "${1%/*}" && ln -s "$2" "$1"; } 2>/dev/null; }
mkdir -p "$real_home" "$@" 2>/dev/null
link "$HOME" "$real_home"
make_links

# So are the other hidden folders, where a write would seem to work.
[ $# = 0 ] || chmod a-w "$@" 2>/dev/null

# A setting in the package caches, $1, is a link to the user's, $2, if that can be seen. Otherwise there is none.
is_there() { [ -e "$1" ] || [ -L "$1" ]; }
is_right() { if [ -e "$2" ]; then [ "$1" -ef "$2" ]; else ! is_there "$1"; fi; }
put_back() {
  is_right "$1" "$2" && return
  {
    chmod u+w "${1%/*}"
    [ -L "$1" ] || chmod -R u+w "$1"
    is_there "$1" && ! is_right "$1" "$2" && rm -rf "$1"
    [ -e "$2" ] && mkdir -p "${1%/*}" && ln -sn "$2" "$1"
  } 2>/dev/null
  if is_there "$1" && ! is_right "$1" "$2"; then
    echo "$1 holds settings that are not yours. Delete it." >&2
    exit 126
  fi
}
put_settings_back

# Only the sandbox's own loopback can be reached without the proxy.
export NO_PROXY=localhost,127.0.0.1,::1,0.0.0.0 no_proxy=localhost,127.0.0.1,::1,0.0.0.0
export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTP_PROXY"
# Where the proxy adds a login it shows a certificate of its own, which npm's `cafile` would not know.
case $NODE_EXTRA_CA_CERTS in */trust-bundle.crt) export npm_config_cafile="$NODE_EXTRA_CA_CERTS" ;; esac

# socat gets the proxy's password from a file in these walls' own memory, since other users can read its arguments.
keep_proxy_login() {
  proxy_login=${HTTP_PROXY%@*}
  printf 'srt:%s' "${proxy_login##*:}" >/dev/.proxy-login
}
case $GIT_SSH_COMMAND in *,proxyauth=*)
  keep_proxy_login
  GIT_SSH_COMMAND="${GIT_SSH_COMMAND%,proxyauth=*},proxyauthfile=/dev/.proxy-login'"
  ;;
esac

# Each opened port is relayed through the proxy, so that a client needs no change.
[ -z "$ports" ] || keep_proxy_login
for port in $ports; do
  outside="PROXY:localhost:localhost:$port,proxyport=${HTTP_PROXY##*:},proxyauthfile=/dev/.proxy-login"
  socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,backlog=1024,nodelay" "$outside,nodelay" </dev/null >/dev/null 2>&1 &
  relay=$!
  socat "TCP6-LISTEN:$port,bind=[::1],fork,backlog=1024,nodelay" "$outside,nodelay" </dev/null >/dev/null 2>&1 &
  listening=$(printf '0100007F:%04X 00000000:0000 0A' "$port")
  until grep -q "$listening" /proc/net/tcp || [ $? != 1 ] || ! kill -0 "$relay" 2>/dev/null; do :; done
done

line=$THIRDSHIFT_LINE
unset THIRDSHIFT_LINE
exec sh -c "$line"
