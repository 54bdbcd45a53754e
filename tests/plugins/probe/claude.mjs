// A mod whose `/probe CHECK` runs one of the checks.
import { claudeMachine } from "../../../js/claude-machine.ts";
import { checks } from "./checks.mjs";

export function register(on) {
  on("session.start", async ($, event, next) => {
    await $.command.register({ name: "probe", description: "Runs a check" });
    return next(event);
  });
  on("command.run", { command: "probe" }, async ($, event) => {
    const result = await checks[event.args](await claudeMachine($), await $.session.cwd());
    return { text: `result=${JSON.stringify(result)}` };
  });
}
