import fs from "node:fs";
import path from "node:path";

/** Where a write would land, whether or not the file is there yet. A link to nothing is in no folder. */
export function realPlace(file: string): string {
  if (fs.existsSync(file)) return fs.realpathSync(file);
  const folder = realPlace(path.dirname(file));
  const isBelowAFile = fs.existsSync(folder) && !fs.statSync(folder).isDirectory();
  if (!folder || isBelowAFile || fs.lstatSync(file, { throwIfNoEntry: false })) return "";
  return path.join(folder, path.basename(file));
}

/** Whether `place`, a real one, is one of these folders or lies below one. */
export function isIn(folders: string[], place: string): boolean {
  return place !== "" && folders.some((top) => `${place}${path.sep}`.startsWith(`${realPlace(top)}${path.sep}`));
}
