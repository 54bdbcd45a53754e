// Hosts start their tools in process groups of their own, which a signal to the host's group misses.
// The shell function `family` prints each process and its descendants, each also as a group. Small Linux images have no pgrep.
export const family = `
children() {
  if [ -e /proc/self/status ]; then grep -ls "^PPid:.$1\\$" /proc/[0-9]*/status | cut -d/ -f3; else pgrep -P "$1"; fi
}
family() { for pid; do echo "$pid -$pid"; family $(children "$pid"); done; }
`;
