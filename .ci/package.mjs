// Builds pkg/. With --dev, builds the same layout unoptimised, in seconds, into .dev/pkg.
import fs from "node:fs";
import path from "node:path";
import { buildDevelopmentCores, buildReleaseCores, coreNames, generated, wasmOf } from "./cores.mjs";
import { recordBuild } from "./freshness.mjs";
import { root, useNodeModules, useRust } from "./tools.mjs";

const isDev = process.argv.includes("--dev");
const out = path.join(root, isDev ? ".dev/pkg" : "pkg");
const withRequire = 'import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);';

useNodeModules();
useRust();
const esbuild = await import("esbuild");

await (isDev ? buildDevelopmentCores() : buildReleaseCores());
fs.rmSync(out, { recursive: true, force: true });
copyManifests();
for (const name of coreNames) fs.cpSync(wasmOf(name), `${out}/lib/${name}.wasm`);
await writeGeneratedFiles();
await bundleShims();
await bundleSandbox();
await bundlePage();
if (!isDev) recordBuild();

function copyManifests() {
  const { version, description, license, engines } = JSON.parse(fs.readFileSync(`${root}/package.json`, "utf8"));
  for (const from of ["pkg-template", "plugin-manifests"]) fs.cpSync(`${root}/${from}`, out, { recursive: true });
  fs.copyFileSync(`${root}/LICENSE`, `${out}/LICENSE`);
  /** @param {string} file @param {object} fields */
  const fill = (file, fields) => {
    const manifest = { ...JSON.parse(fs.readFileSync(`${out}/${file}`, "utf8")), ...fields };
    fs.writeFileSync(`${out}/${file}`, `${JSON.stringify(manifest, null, 2)}\n`);
  };
  fill("package.json", { version, description, license, engines });
  fill(".claude-plugin/plugin.json", { version, description, license });
}

/** What the core knows and the package must hold as files. */
async function writeGeneratedFiles() {
  const glue = fs.readFileSync(`${generated}/core.js`).toString("base64");
  /** @type {typeof import("../js/generated/core.js")} */
  const core = await import(`data:text/javascript;base64,${glue}`);
  core.initSync({ module: fs.readFileSync(`${out}/lib/core.wasm`) });
  /** @param {string} file @param {string} text */
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  };
  const { commands, tools } = core.pluginManifest();
  for (const { skillPath, skill } of commands) write(`${out}/${skillPath}`, skill);
  const listed = JSON.stringify({ commands: commands.map(({ name, description }) => ({ name, description })), tools });
  const type = `{ commands: { name: string; description: string }[]; tools: import("./core.js").ToolListing[] }`;
  write(`${generated}/manifest.ts`, `export const manifest: ${type} = ${listed};\n`);
}

async function bundleShims() {
  /** @param {string} entry @param {string} file @param {import("esbuild").BuildOptions} options */
  const bundle = (entry, file, options) =>
    esbuild.build({
      absWorkingDir: root,
      entryPoints: [entry],
      outfile: `${out}/${file}`,
      bundle: true,
      target: "es2022",
      define: { IS_RELEASE: `${!isDev}` },
      logLevel: "error",
      ...options,
    });
  await Promise.all([
    // CommonJS starts about 10 ms sooner than a module.
    bundle("js/cli.ts", "bin/thirdshift", { platform: "node", format: "cjs", banner: { js: "#!/usr/bin/env node" } }),
    bundle("js/generated/core.js", "lib/core.cjs", { platform: "node", format: "cjs" }),
    bundle("js/detach.ts", "lib/detach.cjs", { platform: "node", format: "cjs" }),
    bundle("js/listen.ts", "lib/listen.cjs", { platform: "node", format: "cjs" }),
    bundle("js/opencode-agent.ts", "lib/opencode-agent/index.mjs", { platform: "node", format: "esm" }),
    bundle("js/opencode-window.ts", "lib/opencode-window.mjs", { platform: "node", format: "esm" }),
    bundle("js/claude.ts", "hooks/claude.js", { format: "esm" }),
    bundle("js/opencode.ts", "lib/opencode.mjs", { platform: "node", format: "esm", banner: { js: withRequire } }),
  ]);
  fs.chmodSync(`${out}/bin/thirdshift`, 0o755);
  const { metafile } = await bundle("js/spawn.ts", "lib/spawn.cjs", {
    platform: "node",
    format: "cjs",
    metafile: true,
  });
  if (metafile) writeLicences(metafile, `${out}/lib/spawn-licences.txt`);
}

/** The sandbox library in the process that holds it, the parts of an agent's shell, Codex's driver, and the licences. */
async function bundleSandbox() {
  const folder = `${out}/lib/sandbox`;
  /** @satisfies {import("esbuild").BuildOptions} */
  const options = { absWorkingDir: root, outdir: folder, bundle: true, platform: "node", logLevel: "error" };
  const shell = ["server", "wrapper", "approver", "borrower"].map((name) => `js/sandbox/${name}.ts`);
  await esbuild.build({ ...options, entryPoints: shell, format: "cjs", outExtension: { ".js": ".cjs" } });
  await esbuild.build({
    ...options,
    entryPoints: ["js/codex/driver.ts", "js/codex/files.ts"],
    outdir: `${out}/lib/codex`,
    format: "cjs",
    outExtension: { ".js": ".cjs" },
  });
  const { metafile } = await esbuild.build({
    ...options,
    entryPoints: ["js/sandbox/keeper.ts"],
    format: "esm",
    outExtension: { ".js": ".mjs" },
    target: "node20",
    banner: { js: withRequire },
    minify: true,
    legalComments: "none",
    metafile: true,
  });
  // It makes Java programs use the proxy.
  const jar = "srt-proxy-agent.jar";
  fs.copyFileSync(
    `${root}/node_modules/@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/${jar}`,
    `${folder}/${jar}`,
  );
  writeLicences(metafile, `${folder}/licences.txt`);
}

/** The previewer's scripts and styles, and the licences of the libraries in them. An exported page holds only `page`. */
async function bundlePage() {
  /** @param {string} entry @param {string} licences */
  const bundle = async (entry, licences) => {
    const { metafile } = await esbuild.build({
      absWorkingDir: root,
      entryPoints: [`${entry}.tsx`, `${entry}.css`],
      outdir: `${out}/lib/preview`,
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: true,
      legalComments: "none",
      metafile: true,
      logLevel: "error",
    });
    writeLicences(metafile, `${out}/lib/preview/${licences}`);
  };
  await bundle("js/preview/page", "licences.txt");
  await bundle("js/preview/review/review", "review-licences.txt");
}

/** Ours, and that of each library in a bundle. @param {import("esbuild").Metafile} metafile @param {string} to */
function writeLicences(metafile, to) {
  const folders = Object.keys(metafile.inputs).map((file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const notices = [...new Set(folders)].flatMap((folder) => {
    if (!folder) return [];
    const dir = path.resolve(root, folder);
    const { name, version } = JSON.parse(fs.readFileSync(`${dir}/package.json`, "utf8"));
    const licence = fs.readdirSync(dir).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence file to ship.`);
    return [`${name} ${version}\n\n${fs.readFileSync(`${dir}/${licence}`, "utf8").trim()}\n`];
  });
  const own = `Thirdshift\n\n${fs.readFileSync(`${root}/LICENSE`, "utf8")}`;
  fs.writeFileSync(to, [own, ...notices.sort()].join("\n\n"));
}
