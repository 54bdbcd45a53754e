// Real hosts around a scripted model. tests/README.md shows how to use it.
export * from "./hosts.mjs";
export { apiError, hold, inTurn, toolCall } from "./model.mjs";
export { sdkInPlace } from "./opencode.mjs";
export { reservePort, steadyServer } from "./ports.mjs";
export { isAlive } from "./processes.mjs";
export { example, packageUnderTest, repository, sandbox } from "./sandbox.mjs";
export { choose } from "./terminal.mjs";
export { patience, waitFor } from "./wait.mjs";
