/** The item in the status bar. */

import * as vscode from "vscode";
import type { Connection } from "./connection.ts";
import type { Status } from "./protocol.ts";
import { counted } from "./text.ts";

const SKIPPED_SHOWN = 5;

export function createStatusItem(server: Connection): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("seamline.status", vscode.StatusBarAlignment.Right);
  item.name = "Seamline";

  const show = (icon: string, tooltip: string, command: string) => {
    Object.assign(item, { text: `$(${icon}) Seamline`, tooltip, command });
    item.accessibilityInformation = { label: `Seamline: ${tooltip}` };
    item.backgroundColor = server.problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  const refresh = async () => {
    const status = server.isRunning ? await server.ask("status", {}).catch(() => undefined) : undefined;
    if (server.problem) {
      show("warning", `${server.problem}\nClick to try again.`, "seamline.restart");
    } else if (status?.state === "ready") {
      show("check", summary(status), "seamline.routes.focus");
    } else {
      show("sync~spin", status ? "Indexing" : "Starting", "seamline.showLog");
    }
  };
  return [item, server.onDidChange(refresh)];
}

function summary({ files, requests, skipped }: Status): string {
  const counts = Object.entries(requests).map(([status, count]) => `${count} ${status}`);
  const left = skipped.slice(0, SKIPPED_SHOWN).map(({ uri, reason }) => {
    return `Skipped ${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}: ${reason}`;
  });
  const more = skipped.length > left.length ? [`and ${counted(skipped.length - left.length, "more file")}`] : [];
  return [`Ready: ${counted(files, "file")}`, `Requests: ${counts.join(", ") || "none"}`, ...left, ...more].join("\n");
}
