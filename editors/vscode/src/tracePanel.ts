/** The panel that holds the diagram. `webview/` draws it. */

import * as vscode from "vscode";
import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import { tell } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { reveal } from "./places.ts";
import type { Graph } from "./protocol.ts";

export class TracePanel {
  readonly #server: Connection;
  readonly #home: vscode.Uri;
  #panel: vscode.WebviewPanel | undefined;
  #graph: Graph | undefined;
  #asking: vscode.CancellationTokenSource | undefined;

  constructor(server: Connection, home: vscode.Uri) {
    this.#server = server;
    this.#home = home;
  }

  /** The way down is drawn at once. The way up may have to wait for the index, and is added to it. */
  async show(at: TextDocumentPositionParams): Promise<void> {
    this.#asking?.cancel();
    this.#asking = new vscode.CancellationTokenSource();
    const { token } = this.#asking;
    let graph: Graph = { approximate: true, nodes: [], edges: [] };
    for (const direction of ["down", "up"] as const) {
      const part = await this.#server.ask("trace", { ...at, direction }, token).catch((error) => {
        if (!token.isCancellationRequested) {
          throw error;
        }
      });
      if (!part || token.isCancellationRequested) {
        return;
      }
      graph = merged(graph, part);
      if (graph.edges.length) {
        this.#draw(graph);
      }
    }
    if (!graph.edges.length) {
      tell(["Nothing to trace here. Try a request, a handler or a model.", ...(graph.caveats ?? [])].join(" "));
    }
  }

  dispose(): void {
    this.#panel?.dispose();
  }

  #draw(graph: Graph): void {
    this.#graph = graph;
    this.#panel ??= this.#create();
    this.#panel.reveal(undefined, true);
    void this.#panel.webview.postMessage(graph);
  }

  #create(): vscode.WebviewPanel {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [this.#home] };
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
    // The page is loaded anew each time that it is uncovered, and then asks for the graph.
    webview.onDidReceiveMessage((message: "ready" | Location) => {
      const { One, Two } = vscode.ViewColumn;
      void (message === "ready"
        ? webview.postMessage(this.#graph)
        : reveal(message, panel.viewColumn === One ? Two : One));
    });
    panel.onDidDispose(() => {
      this.#panel = undefined;
      this.#asking?.cancel();
    });
    return panel;
  }
}

function merged(first: Graph, second: Graph): Graph {
  const unique = <T>(items: T[], key: (item: T) => string) => [
    ...new Map(items.map((one) => [key(one), one])).values(),
  ];
  return {
    approximate: true,
    nodes: unique([...first.nodes, ...second.nodes], (node) => node.id),
    edges: unique([...first.edges, ...second.edges], (edge) => JSON.stringify([edge.kind, edge.source, edge.target])),
    caveats: [...new Set([...(first.caveats ?? []), ...(second.caveats ?? [])])],
  };
}
