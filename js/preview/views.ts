// The page's views, in the order of their tabs. A new view is a line here and a folder beside `backlog`.
import type { ComponentType } from "preact";
import { BacklogView } from "./backlog/frame.js";
import { RecordsView } from "./dashboard/records.js";
import { ReportView } from "./dashboard/report.js";
import { ReviewView } from "./dashboard/review.js";
import { RunsView } from "./dashboard/runs.js";
import { ShiftsView } from "./dashboard/shifts.js";
import type { IconName } from "./icons.js";

export interface View {
  /** Its address is `#id`, or `#id/selection`. */
  id: string;
  title: string;
  icon: IconName;
  component: ComponentType<{ id: string }>;
  /** It is left out of an exported page. */
  needsServer?: boolean;
}

export const views: [View, ...View[]] = [
  { id: "board", title: "Board", icon: "board", component: BacklogView },
  { id: "graph", title: "Graph", icon: "graph", component: BacklogView },
  { id: "decisions", title: "Decisions", icon: "file", component: RecordsView, needsServer: true },
  { id: "shifts", title: "Shifts", icon: "moon", component: ShiftsView, needsServer: true },
  { id: "runs", title: "Runs", icon: "ready", component: RunsView, needsServer: true },
  { id: "review", title: "Review", icon: "delivered", component: ReviewView, needsServer: true },
  { id: "report", title: "Report", icon: "sunrise", component: ReportView, needsServer: true },
];
