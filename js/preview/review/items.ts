// How each item looks, where it is, and what can be done with it.
import type { ItemReport, Standing } from "../../generated/core.js";
import type { IconName } from "../icons.js";
import { addressOf } from "../route.js";

export const looks: Record<Standing, { tone: string; icon: IconName }> = {
  "To merge": { tone: "delivered", icon: "delivered" },
  Held: { tone: "external", icon: "pause" },
  Parked: { tone: "error", icon: "error" },
  Unfinished: { tone: "external", icon: "external" },
  Running: { tone: "shipped", icon: "cycle" },
  Merged: { tone: "ready", icon: "shipped" },
  Rejected: { tone: "blocked", icon: "close" },
  Replaced: { tone: "blocked", icon: "cycle" },
  Done: { tone: "ready", icon: "shipped" },
  "Not started": { tone: "blocked", icon: "draft" },
  "Left out": { tone: "blocked", icon: "draft" },
};

export const canMerge = (item: ItemReport): boolean => item.standing === "To merge";

/** Whether it has a branch that can be sent back or rejected. */
export const isOpen = (item: ItemReport): boolean =>
  item.head !== null && ["To merge", "Held", "Parked", "Unfinished"].includes(item.standing);

export const addressOfItem = (item: ItemReport): string => addressOf("review", item.key);

export function sizeOf(items: ItemReport[]): { added: number; removed: number } {
  const files = items.flatMap((item) => item.files);
  return {
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
  };
}
