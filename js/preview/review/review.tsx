// The review screen's script. It shares no state with the page around it, apart from the address.
import { render } from "preact";
import { loadDrafts } from "./drafts.js";
import { ReviewScreen } from "./screen.js";

/** Returns what takes the screen away again. */
export function show(parent: HTMLElement): () => void {
  loadDrafts();
  render(<ReviewScreen />, parent);
  return () => render(null, parent);
}
