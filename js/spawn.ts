// On Windows, npm installs a program as a `.cmd` script, which Node alone cannot start. Elsewhere this is Node's own.
export { spawn } from "cross-spawn";
