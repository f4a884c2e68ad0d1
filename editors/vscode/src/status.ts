/** The item in the status bar. It shows a tick only for a workspace that was read in full. */

import * as vscode from "vscode";
import type { Connection } from "./connection.ts";
import type { Gaps } from "./gaps.ts";
import type { Doctor } from "./protocol.ts";
import { counted } from "./text.ts";

const GAPS_SHOWN = 4;

export function createStatusItem(server: Connection, gaps: Gaps): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("seamline.status", vscode.StatusBarAlignment.Right);
  item.name = "Seamline";

  const show = (text: string, tooltip: string, command: string) => {
    Object.assign(item, { text, tooltip, command });
    item.accessibilityInformation = { label: `Seamline: ${tooltip}` };
    item.backgroundColor = server.problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  const refresh = () => {
    const { report } = gaps;
    if (server.problem) {
      show("$(warning) Seamline", `${server.problem}\nClick to try again.`, "seamline.restart");
    } else if (!report || !server.isRunning) {
      show("$(sync~spin) Seamline", server.isRunning ? "Indexing" : "Starting", "seamline.showLog");
    } else if (!report.coverage.routes) {
      show("$(warning) Seamline: no routes", summary(report), "seamline.routes.focus");
    } else if (report.gaps.length) {
      show(`$(info) Seamline: ${counted(report.gaps.length, "gap")}`, summary(report), "seamline.gaps.focus");
    } else {
      show("$(check) Seamline", summary(report), "seamline.routes.focus");
    }
  };
  return [item, server.onDidChange(refresh), gaps.onDidChange(refresh)];
}

function summary({ coverage: { files, routes, requests, resolved, external }, gaps }: Doctor): string {
  return [
    `Ready: ${counted(files, "file")}, ${counted(routes, "route")}`,
    `${resolved} of ${counted(requests - external, "request")} reach a handler`,
    ...gaps.slice(0, GAPS_SHOWN).map((gap) => `• ${gap.message}`),
    ...(gaps.length > GAPS_SHOWN ? [`and ${counted(gaps.length - GAPS_SHOWN, "more gap")}`] : []),
  ].join("\n");
}
