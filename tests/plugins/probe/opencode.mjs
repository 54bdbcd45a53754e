// A plugin whose `/probe CHECK` runs one of the checks.
import { nodeMachine } from "../../../js/node-machine.ts";
import { checks } from "./checks.mjs";

const server = async ({ directory }, { packageRoot }) => ({
  async "command.execute.before"(input, { parts }) {
    const result = await checks[input.arguments](nodeMachine(packageRoot, "node"), directory);
    parts[0].text = `result=${JSON.stringify(result)}`;
  },
});

export default { id: "probe", server };
