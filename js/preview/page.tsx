// Starts the core, opens the backlog and draws the page.
import { render } from "preact";
import init, { BacklogWorkspace, type PageBoot } from "../generated/page.js";
import { App } from "./app.js";
import { followDisk, saveOnShortcut } from "./backlog/disk.js";
import { acceptDrops } from "./backlog/open-files.js";
import { open } from "./backlog/store.js";
import { messageOf } from "./notices.js";
import { isServed } from "./server.js";

const root = document.getElementById("app") as HTMLElement;

async function start(): Promise<void> {
  const boot: PageBoot = JSON.parse(document.getElementById("boot")?.textContent ?? "");
  isServed.value = boot.mode === "served";
  if (boot.mode === "file") {
    await init({ module_or_path: fromBase64(boot.core) });
    open(new BacklogWorkspace(boot.snapshot));
  } else {
    await init({ module_or_path: fetch("core.wasm") });
    open(new BacklogWorkspace({ project: "", files: {}, unread: {}, delivered: {} }));
    await followDisk();
  }
  acceptDrops();
  saveOnShortcut();
  render(<App />, root);
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

start().catch((error) => {
  root.textContent = `The previewer could not start: ${messageOf(error)}`;
});
