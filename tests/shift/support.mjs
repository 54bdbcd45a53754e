import fs from "node:fs";
import { sandbox, toolCall, waitFor } from "../harness/index.mjs";

export const isContinuation = ({ prompt }) => /unattended shift|does not count as done/.test(prompt);

/** A sandbox whose shifts wait for next to nothing. `box.shift(id)` is what the report says of a session. */
export async function shiftBox(t, { host, files, env } = {}) {
  const box = await sandbox(t, {
    host,
    files: { "README.md": "A project.\n", ...files },
    env: { OC_NIGHT_DELAY_MS: "100", OC_NIGHT_MIN_INTERVAL_MS: "0", ...env },
  });
  const roster = `${box.home}/.local/share/thirdshift/night-shift.json`;
  box.write({ [roster]: { idleTurns: 0, graceSeconds: 1, attendedSeconds: 0 } });
  const shifts = async () => JSON.parse((await box.cli(["report", "--json"])).stdout).shifts;
  const shift = async (id) => (await shifts()).findLast(({ session }) => !id || session === id);
  const logFile = roster.replace(/json$/, "log");
  const log = () => (box.exists(logFile) ? box.read(logFile) : "");
  return Object.assign(box, {
    roster,
    fixAndFinish() {
      box.write({ fixed: "" });
      return "[task done]";
    },
    shift,
    log,
    /** The notice of an end comes a moment before its record is saved. */
    ended: (id) => waitFor(() => shift(id).then((found) => found.ending && found)),
    /** Waits for a paused shift's record, which is saved after its notice too. */
    paused: (id) => waitFor(() => shift(id).then((found) => found.state === "paused" && found)),
    /**
     * Moves the end of a shift that has begun to a moment from now, as a person may in the shift file, and waits for it.
     * A shift that is armed for only seconds can be over before a busy host has taken it up.
     */
    async endSoon(id) {
      const endAt = Date.now() + 3000;
      const stops = () => log().split(`${id} stop:`).length;
      const before = stops();
      // The host may write the file at the same time, and undo the change.
      await waitFor(() => {
        const file = JSON.parse(box.read(roster));
        const entry = file.sessions.find((session) => session.id === id && session.endAt !== endAt);
        if (entry) {
          entry.endAt = endAt;
          box.write({ [`${roster}.new`]: file });
          fs.renameSync(`${roster}.new`, roster);
        }
        return stops() > before;
      }, `the end of the shift of ${id}`);
    },
    /** Waits for the log to hold `text` this many times. */
    logged: (text, times = 1) =>
      waitFor(
        () => log().split(text).length > times,
        () => `${text} in:\n${log()}`,
      ),
    continuations: (id) => box.model.requests.filter((r) => isContinuation(r) && (!id || r.session === id)),
  });
}

export const question = (tool) =>
  toolCall(tool, {
    questions: [
      {
        question: "Which database?",
        header: "Database",
        multiSelect: false,
        options: ["SQLite", "Postgres"].map((label) => ({ label, description: label })),
      },
    ],
  });

/** A project whose test passes once `fixed` exists. */
export const checked = { ".claude/thirdshift.json": { commands: { app: { test: "test -e fixed" } } } };
