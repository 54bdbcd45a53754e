// The morning's commands after a night of eight items, in a small repository and in one of 10,000 files.
import assert from "node:assert/strict";
import { eightItems } from "../morning/eight-items.mjs";
import { ms, race, table } from "./lib/timing.mjs";

const reading = ["report", "show Join", "show Join --diff", "show Join --transcript"];

export default async function measure() {
  const columns = [await measureWith(0), await measureWith(10_000)];
  const rows = Object.keys(columns[0]).map((line) => [`\`${line}\``, ...columns.map((times) => ms(times[line]))]);
  return table(["Command", "A small repository", "10,000 files"], rows);
}

async function measureWith(fileCount) {
  const cleanUps = [];
  const files = Object.fromEntries(Array.from({ length: fileCount }, (_, at) => [`data/${at % 100}/${at}`, `${at}\n`]));
  try {
    const { box } = await eightItems({ after: (cleanUp) => cleanUps.push(cleanUp) }, { files });
    // Only a person may merge or reject, so these are typed in a terminal.
    const typed = async (line) => {
      const terminal = box.cliInTerminal(line.split(" "));
      assert.equal(await terminal.exited(), 0, terminal.screen());
    };
    const piped = async (line) => assert.equal((await box.cli(line.split(" "))).code, 0, line);
    const each = (lines, way) => Object.fromEntries(lines.map((line) => [line, () => way(line)]));
    return {
      ...(await race(each(reading, piped), { rounds: 3 })),
      ...(await race(each(["reject Spare --yes", "merge Lone --yes", "merge --all --yes"], typed), { rounds: 1 })),
    };
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
