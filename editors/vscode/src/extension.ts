import * as vscode from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient";
import {
  copyAsCurl,
  findRoute,
  findTables,
  goToHandler,
  requireCursor,
  showCallers,
  showEvidence,
} from "./commands.ts";
import { Connection } from "./connection.ts";
import { Gaps } from "./gaps.ts";
import { startOf } from "./places.ts";
import { createStatusItem } from "./status.ts";
import { asMessage } from "./text.ts";
import { TracePanel, type TraceSubject } from "./tracePanel.ts";
import { createTrees, type Row } from "./trees.ts";

/** What a command is about: a row of a tree, or a code lens's position. Without either it is the cursor. */
type Subject = Partial<Pick<Row, "location" | "route" | "table"> & TextDocumentPositionParams>;

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Connection(context);
  const trace = new TracePanel(server, context.extensionUri);
  const gaps = new Gaps(server);
  running = server;
  context.subscriptions.push(
    server.log,
    trace,
    gaps,
    ...createStatusItem(server, gaps),
    ...createTrees(server, gaps),
    command("goToHandler", () => goToHandler(server)),
    command("findTables", (given?: Subject) => findTables(server, positionOf(given))),
    command("showCallers", (given?: Subject) => showCallers(server, positionOf(given))),
    command("findRoute", () => findRoute(server)),
    command("copyAsCurl", (row?: Row) => copyAsCurl(server, row?.route)),
    command("showTrace", (given?: Subject) => trace.show(traceSubject(given))),
    command("showEvidence", (given?: Subject) => showEvidence(server, positionOf(given))),
    command("restart", () => server.restart()),
    command("showLog", async () => server.log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("seamline.server")) {
        void server.restart();
      }
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function positionOf({ location, textDocument, position }: Subject = {}): TextDocumentPositionParams {
  if (location) {
    return startOf(location);
  }
  return textDocument && position ? { textDocument, position } : requireCursor();
}

function traceSubject(given: Subject = {}): TraceSubject {
  if (given.route) {
    return { url: `${given.route.method} ${given.route.path}` };
  }
  return given.table ? { name: given.table } : positionOf(given);
}

function command<Arguments extends unknown[]>(name: string, run: (...given: Arguments) => Promise<unknown>) {
  return vscode.commands.registerCommand(`seamline.${name}`, async (...given: Arguments) => {
    try {
      await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Seamline" }, () =>
        run(...given),
      );
    } catch (error) {
      void vscode.window.showErrorMessage(asMessage(`Seamline: ${error instanceof Error ? error.message : error}`));
    }
  });
}
