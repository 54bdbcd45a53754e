// Opening the user's own files in an exported page, by dropping or picking them. They are read here and sent nowhere.
import type { JSX } from "preact";
import { PickedFiles } from "../../generated/page.js";
import { Icon } from "../icons.js";
import { messageOf, tell } from "../notices.js";
import { count } from "../parts.js";
import { isServed } from "../server.js";
import { type Dropped, folderOf } from "./dropped.js";
import { open, unsaved, workspace } from "./store.js";

type Offer = Map<string, () => Promise<File>>;

/** A project's backlog is at most this deep, and nothing in these folders is part of it. */
const DEEPEST = 6;
const SKIPPED = new Set([".git", "node_modules", "target"]);

export function OpenButtons(): JSX.Element {
  const pick = (isFolder: boolean) => (): void => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.webkitdirectory = isFolder;
    input.onchange = () => void load(async () => offerOf([...(input.files ?? [])]));
    input.click();
  };
  return (
    <>
      <button type="button" class="button" title="Open a folder" onClick={pick(true)}>
        <Icon name="folder" />
        <span class="wide">Open folder</span>
      </button>
      <button type="button" class="button" title="Open files" onClick={pick(false)}>
        <Icon name="file" />
        <span class="wide">Open files</span>
      </button>
    </>
  );
}

export function acceptDrops(): void {
  const onFiles = (type: "dragover" | "dragleave" | "drop", handle: (data: DataTransfer) => void): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover" && !isServed.value);
      handle(event.dataTransfer);
    };
    addEventListener(type, listener, { capture: true });
  };
  onFiles("dragover", () => {});
  onFiles("dragleave", () => {});
  onFiles("drop", (data) => {
    if (isServed.value) return tell("This page shows one project. For another, run thirdshift preview there.", true);
    // The browser takes these back when the event ends.
    const [offer, dropped] = [offerOf([...data.files]), [...data.items].map(folderOf)];
    void load(async () => {
      for (const item of await Promise.all(dropped)) if (item) await walk(item, item.name, offer);
      return offer;
    });
  });
}

function offerOf(files: File[]): Offer {
  return new Map(files.map((file) => [file.webkitRelativePath || file.name, async () => file]));
}

async function walk(item: Dropped, path: string, offer: Offer): Promise<void> {
  if ("read" in item) {
    offer.set(path, item.read);
  } else if (path.split("/").length <= DEEPEST && !SKIPPED.has(item.name)) {
    await Promise.all((await item.list()).map((inner) => walk(inner, `${path}/${inner.name}`, offer)));
  }
}

async function load(list: () => Promise<Offer>): Promise<void> {
  let picked: PickedFiles | undefined;
  try {
    const offer = await list();
    picked = new PickedFiles([...offer.keys()]);
    for (let wanted = picked.wanted(); wanted.length > 0; wanted = picked.wanted()) {
      for (const [name, path] of wanted) {
        const file = await offer.get(path)?.();
        if (file) picked.give(name, new Uint8Array(await file.arrayBuffer()));
      }
    }
    if (unsaved.value.length > 0 && !confirm("Open these files, and lose the edits made in this page?")) return;
    open(picked.open());
    tell(`Opened ${count(workspace().paths().length, "file")}. Nothing left this page.`);
  } catch (error) {
    tell(messageOf(error), true);
  } finally {
    picked?.free();
  }
}
