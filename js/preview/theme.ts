// Light or dark, as the person last chose. Until they do, the system decides.
import { recall, remember } from "./storage.js";

const { dataset } = document.documentElement;
const chosen = recall("theme");
if (chosen) dataset.theme = chosen;

export function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  remember("theme", dataset.theme);
}
