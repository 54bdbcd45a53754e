// A Claude Code mod cannot detach a process, so it runs this, which can. Reads the request and prints the process id.
import fs from "node:fs";
import path from "node:path";
import { nodeMachine } from "./node-machine.js";

const { command, log } = JSON.parse(fs.readFileSync(0, "utf8"));
Promise.resolve(nodeMachine(path.dirname(__dirname), process.execPath).spawnDetached(command, log)).then(
  (pid) => process.stdout.write(`${pid}`),
  (error: Error) => {
    process.stderr.write(error.message);
    process.exitCode = 1;
  },
);
