/** The item in the status bar. */

import * as vscode from "vscode";
import type { Connection } from "./connection.ts";
import type { Status } from "./protocol.ts";
import { counted } from "./text.ts";

const POLL_MILLISECONDS = 500;
const SKIPPED_SHOWN = 5;

export function createStatusItem(server: Connection): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("seamline.status", vscode.StatusBarAlignment.Right);
  item.name = "Seamline";
  let poll: NodeJS.Timeout | undefined;

  const show = (icon: string, tooltip: string, command: string) => {
    Object.assign(item, { text: `$(${icon}) Seamline`, tooltip, command });
    item.accessibilityInformation = { label: `Seamline: ${tooltip}` };
    item.backgroundColor = server.problem ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  const refresh = async () => {
    const status = server.isRunning ? await server.ask("status", {}).catch(() => undefined) : undefined;
    clearTimeout(poll);
    if (server.problem) {
      show("warning", `${server.problem}\nClick to try again.`, "seamline.restart");
    } else if (status?.state === "ready") {
      show("check", summary(status), "seamline.routes.focus");
    } else {
      show("sync~spin", status ? "Indexing" : "Starting", "seamline.showLog");
      poll = setTimeout(refresh, POLL_MILLISECONDS);
    }
  };
  return [item, server.onDidChange(refresh), new vscode.Disposable(() => clearTimeout(poll))];
}

function summary({ files, requests, skipped }: Status): string {
  const counts = Object.entries(requests).map(([status, count]) => `${count} ${status}`);
  const left = skipped.slice(0, SKIPPED_SHOWN).map(({ uri, reason }) => {
    return `Skipped ${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}: ${reason}`;
  });
  const more = skipped.length > left.length ? [`and ${counted(skipped.length - left.length, "more file")}`] : [];
  return [`Ready: ${counted(files, "file")}`, `Requests: ${counts.join(", ") || "none"}`, ...left, ...more].join("\n");
}
