// The core, for the scripts in `lib/codex/`.
import fs from "node:fs";
import path from "node:path";
import { nodeMachine } from "../node-machine.js";
import { compileLazily } from "../v8-flags.js";

declare const require: (name: `${string}/core.cjs`) => typeof import("../generated/core.js");

const lib = path.dirname(__dirname);

compileLazily();
export const core = require(`${lib}/core.cjs`);
core.initSync({ module: fs.readFileSync(`${lib}/core.wasm`) });

export const machine = nodeMachine(path.dirname(lib), process.execPath);
