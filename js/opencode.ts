// The opencode server plugin. Version 1 calls only `server`, and version 2 only `setup`.
import { server } from "./opencode-1.js";
import { setup } from "./opencode-2.js";

export default { id: "thirdshift", server, setup };
