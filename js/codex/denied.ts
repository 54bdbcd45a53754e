// Matches paths against the person's deny rules, which `engine/agents/denied.rs` has made into regular expressions.
import path from "node:path";
import { realPlace } from "../sandbox/real-place.js";

/** Some file systems ignore case. */
export function matcher(regexes: string[]): (file: string) => boolean {
  const patterns = regexes.map((regex) => new RegExp(regex, "i"));
  return (file) => patterns.some((pattern) => pattern.test(file.replaceAll(path.sep, "/")));
}

/** Also by way of a link. */
export function isDenied(regexes: string[], file: string): boolean {
  if (regexes.length === 0) return false;
  const matches = matcher(regexes);
  try {
    return matches(file) || matches(realPlace(file));
  } catch {
    // A word of a command may be too long to name any file.
    return false;
  }
}
