// Preloaded into the CLI. It kills the process at one of its writes, or saves a file as an editor would just then.
const fs = require("node:fs");

const { DIE_AT, EDITOR_FILE, EDITOR_TEXT, EDITOR_AT } = process.env;
const { writeFileSync } = fs;
let writes = 0;
let hasSaved = false;

for (const name of ["writeFileSync", "renameSync", "unlinkSync"]) {
  const real = fs[name];
  fs[name] = (file, ...rest) => {
    if (++writes === Number(DIE_AT)) {
      if (name === "writeFileSync") real(file, rest[0].subarray(0, rest[0].length / 2), rest[1]);
      process.kill(process.pid, "SIGKILL");
    }
    if (name === EDITOR_AT && !hasSaved && file.endsWith(`.${EDITOR_FILE.split("/").at(-1)}.thirdshift-draft`)) {
      hasSaved = true;
      writeFileSync(EDITOR_FILE, EDITOR_TEXT, { flag: "a" });
    }
    return real(file, ...rest);
  };
}
