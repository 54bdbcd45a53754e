// A night on the example project whose changes look like real work, for the picture of the review screen.
// `night`, git, the checks and the proofs are real. The agents are scripted, and their prices are made up.
import fs from "node:fs";
import path from "node:path";
import { example } from "../harness/index.mjs";
import { answer, scriptedAgent } from "../harness/scripted-agent.mjs";
import { building, put } from "../harness/scripted-run.mjs";
import { accepted } from "../night/support.mjs";

const fixtures = path.join(import.meta.dirname, "fixtures/morning");
const config = { rigor: "light", commands: { plotshare: { test: "node --test" } } };

/** The files of one folder of the fixtures. They end in `.txt`, or `node --test` would take some for our own tests. */
function filesOf(name) {
  const dir = path.join(fixtures, name);
  const names = fs.readdirSync(dir, { recursive: true }).filter((file) => file.endsWith(".txt"));
  return Object.fromEntries(names.map((file) => [file.slice(0, -4), fs.readFileSync(path.join(dir, file), "utf8")]));
}

const work = {
  "sign-in-by-email-link": {
    summary: "Let members sign in with a link that works once",
    ran: ["`node --test`: 2 tests pass", "Opened one link twice: the second visit is refused"],
    pictures: { "asking for a link": "ask", "a used link": "used" },
  },
  "emails-go-out-twice": { summary: "Send each email once" },
  "plot-10-sorts-before-plot-2": { summary: "Sort plots by number" },
  "show-the-gate-code-only-to-paid-up-members": { summary: "Show the gate code only after payment" },
  "use-one-date-format": { summary: "Format every date in one place" },
  "waiting-list": {
    summary: "Keep a waiting list for plots",
    questions: ["Should an offer that lapses send the person to the end of the list, or off it?"],
  },
};

const finding = {
  file: "src/sign-in.js",
  bad: "links.get(hashOf(token));\n  if (",
  good: "links.get(hashOf(token));\n  links.delete(hashOf(token));\n  if (",
};
const findingWords = {
  summary: "A link could be used again until it expired",
  evidence: "`signIn` read the link and never removed it, so a forwarded email signed in a second person.",
};

/** A builder that is given an answer notes it in the code. */
function build({ task }) {
  const notes = (task.part?.fixes ?? []).map((fix) => `// ${fix.split("\n").at(-1)}\n`).join("");
  return Object.fromEntries(Object.entries(filesOf(task.item)).map(([file, text]) => [file, notes + text]));
}

const card = (title, text, control) => `<body style="margin:0;display:grid;place-items:center;height:100vh;
  background:#eef4e8;font:15px Inter,sans-serif;color:#22331c"><div style="width:300px;padding:26px;border-radius:14px;
  background:#fff;box-shadow:0 6px 24px #2233"><h2 style="margin:0 0 8px">${title}</h2><p>${text}</p>
  <div style="padding:10px;border-radius:8px;background:#3d7a2e;color:#fff;text-align:center">${control}</div></div>`;
const pages = {
  ask: card("Sign in to Plotshare", "We will email you a link. No password needed.", "Email me a link"),
  used: card("This link has been used", "Each link works once, for 15 minutes.", "Send a new one"),
};

/** A reviewer is not told its item. The waiting list comes first, since it is built on another. */
function itemIn(dir) {
  const isBuilt = (key) => Object.keys(filesOf(key)).every((file) => fs.existsSync(path.join(dir, file)));
  return ["waiting-list", ...Object.keys(work)].find(isBuilt);
}

/** Gives the project's folder. `box` needs `walls`, or no reviewer has a shell. `browser` takes their screenshots. */
export async function morningScene(box, browser, keys = Object.keys(work)) {
  const cwd = box.project("plotshare", {
    from: example,
    files: { ...filesOf("base"), ".claude/thirdshift.json": config },
  });

  async function reviewer(request, honest) {
    const reply = await honest(request);
    const { ran = ["`node --test`: all pass"], pictures = {} } = work[itemIn(request.dir)];
    for (const [name, shown] of Object.entries(pictures)) {
      const page = await browser.newPage({ viewport: { width: 480, height: 300 } });
      await page.setContent(pages[shown]);
      put(request.dir, { [`.thirdshift-work/screenshots/${name}.png`]: await page.screenshot() });
      await page.close();
    }
    return { ...reply, ran, findings: reply.findings.map((found) => ({ ...found, ...findingWords })) };
  }
  const roles = {
    reviewer,
    holistic: reviewer,
    builder: async (request, honest) => {
      const { summary, questions } = work[request.task.item];
      const files = Object.keys(filesOf(request.task.item)).filter((file) => file.startsWith("test/"));
      const test = { command: `node ${files[0]}`, files };
      return { ...(await honest(request)), summary, questions: request.task.part?.fixes ? [] : questions, test };
    },
    skeptic: ({ task }) => ({
      rulings: task.claims.map(({ finding }) => ({
        finding,
        ruling: "confirmed",
        withinAgreement: true,
        reason: "It is so.",
      })),
    }),
    fixer: ({ dir, task }) => {
      const text = fs.readFileSync(path.join(dir, finding.file), "utf8");
      put(dir, { [finding.file]: text.replace(finding.bad, finding.good) });
      const fixes = task.findings.map(({ id }) => ({ finding: id, fixed: true, note: "It is removed when read." }));
      return { summary: "Remove a link as it is used", fixes, edits: [] };
    },
  };
  const honest = building(build, { defects: [finding], roles });
  await scriptedAgent(box, async (request) =>
    answer({ reply: await honest(request), costUsd: request.role === "builder" ? 0.84 : 0.21 }),
  );

  const there = { cli: (args) => box.cli(args, { cwd }) };
  const { code, stdout, stderr } = await box.cli(await accepted(there, [...keys, "--jobs", "2"]), {
    cwd,
    timeout: 900_000,
  });
  if (code !== 0) throw new Error(`The night went wrong:\n${stdout}${stderr}`);
  return { cwd };
}
