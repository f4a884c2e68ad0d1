/** The panel that holds a trace, and keeps it up to date. `webview/` draws it. */

import * as vscode from "vscode";
import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import { tell } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { EMPTY_GRAPH, merged } from "./graphs.ts";
import { reveal } from "./places.ts";
import { afterChange } from "./positions.ts";
import type { Graph, TraceMessage } from "./protocol.ts";

/** A position, a route as "METHOD /path", or a table. */
export type TraceSubject = TextDocumentPositionParams | { url: string } | { name: string };

export class TracePanel {
  readonly #server: Connection;
  readonly #home: vscode.Uri;
  readonly #listeners: vscode.Disposable[];
  #panel: vscode.WebviewPanel | undefined;
  #subject: TraceSubject | undefined;
  #shown: TraceMessage = { trace: 0, graph: EMPTY_GRAPH };
  #isStale = false;
  #isOpening = false;
  #asking: vscode.CancellationTokenSource | undefined;

  constructor(server: Connection, home: vscode.Uri) {
    this.#server = server;
    this.#home = home;
    this.#listeners = [
      server.onDidChange(() => {
        this.#isStale = true;
        void this.#refresh();
      }),
      vscode.workspace.onDidChangeTextDocument((event) => this.#follow(event)),
    ];
  }

  /** The way down is drawn at once. The way up may have to wait for the index, and is added to it. */
  async show(subject: TraceSubject): Promise<void> {
    const trace = this.#shown.trace + 1;
    const token = this.#newToken();
    [this.#isOpening, this.#isStale] = [true, false];
    try {
      const graph = await this.#load(subject, token, (part) => {
        this.#subject = subject;
        this.#panel ??= this.#create();
        if (this.#shown.trace !== trace) {
          this.#panel.reveal(undefined, true);
        }
        this.#post({ trace, graph: part });
      });
      if (graph && isEmpty(graph)) {
        tell(["Nothing to trace here. Try a request, a handler or a model.", ...(graph.caveats ?? [])].join(" "));
      }
    } finally {
      // Unless a later call has taken over.
      this.#isOpening &&= this.#asking?.token !== token;
    }
    void this.#refresh();
  }

  dispose(): void {
    vscode.Disposable.from(...this.#listeners).dispose();
    this.#panel?.dispose();
  }

  async #refresh(): Promise<void> {
    if (!this.#isStale || this.#isOpening || !this.#subject || !this.#panel?.visible || !this.#server.isRunning) {
      return;
    }
    this.#isStale = false;
    const graph = await this.#load(this.#subject, this.#newToken()).catch((error) => this.#server.log.warn(`${error}`));
    if (graph) {
      // Half-typed code often has no trace. The last one is more use than an empty pane.
      this.#post(isEmpty(graph) ? { ...this.#shown, isOutOfDate: true } : { trace: this.#shown.trace, graph });
    }
  }

  /** Undefined if it was cancelled. */
  async #load(subject: TraceSubject, token: vscode.CancellationToken, draw?: (part: Graph) => void) {
    let graph = EMPTY_GRAPH;
    for (const ask of this.#questions(subject, token)) {
      const part = await ask().catch((error) => {
        if (!token.isCancellationRequested) {
          throw error;
        }
      });
      if (!part || token.isCancellationRequested) {
        return undefined;
      }
      graph = merged(graph, part);
      if (!isEmpty(graph)) {
        draw?.(graph);
      }
    }
    return graph;
  }

  #questions(subject: TraceSubject, token: vscode.CancellationToken): (() => Promise<Graph>)[] {
    if ("position" in subject) {
      const directions = ["down", "up"] as const;
      return directions.map((direction) => () => this.#server.ask("trace", { ...subject, direction }, token));
    }
    return [
      () =>
        "url" in subject
          ? this.#server.ask("traceUrl", subject, token)
          : this.#server.ask("traceTable", subject, token),
    ];
  }

  #newToken(): vscode.CancellationToken {
    this.#asking?.cancel();
    this.#asking = new vscode.CancellationTokenSource();
    return this.#asking.token;
  }

  /** The position that was traced moves with the text around it. */
  #follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const subject = this.#subject;
    if (subject && "position" in subject && subject.textDocument.uri === document.uri.toString()) {
      subject.position = contentChanges.reduce(afterChange, subject.position);
    }
  }

  #post(message: TraceMessage): void {
    this.#shown = message;
    void this.#panel?.webview.postMessage(message);
  }

  #create(): vscode.WebviewPanel {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.#home] };
    const panel = vscode.window.createWebviewPanel("seamline.trace", "Trace", where, options);
    const { webview } = panel;
    const resource = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.#home, name));
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
          <link rel="stylesheet" href="${resource("media/trace.css")}">
          <script defer src="${resource("dist/trace.js")}"></script>
        </head>
        <body></body>
      </html>`;
    // The page asks for the trace once it has loaded.
    webview.onDidReceiveMessage((message: "ready" | Location) => {
      const { One, Two } = vscode.ViewColumn;
      void (message === "ready"
        ? webview.postMessage(this.#shown)
        : reveal(message, panel.viewColumn === One ? Two : One));
    });
    panel.onDidChangeViewState(() => this.#refresh());
    panel.onDidDispose(() => {
      [this.#panel, this.#subject] = [undefined, undefined];
      this.#asking?.cancel();
    });
    return panel;
  }
}

function isEmpty(graph: Graph): boolean {
  return !graph.edges.length && !graph.routes.length;
}
