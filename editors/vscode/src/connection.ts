/** The server's life: starting, restarting, its settings, and asking it. */

import { dirname } from "node:path";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, State } from "vscode-languageclient/node";
import { findServer, installServer, wasInstalled } from "./executable.ts";
import { featureMiddleware } from "./middleware.ts";
import type { Requests } from "./protocol.ts";
import { asMessage } from "./text.ts";

// By name, as the server does: with no extension for its language, a `.vue` file is plain text to VS Code.
const FILES =
  "**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,py,java,graphql,graphqls,gql,html,htm,jinja,jinja2,j2,djhtml}";
const SERVER_SETTINGS = [
  "codeLens",
  "inlayHints",
  "ignoreFindings",
  "exclude",
  "hosts",
  "rewrites",
  "env",
  "aliases",
  "entryPoints",
];

export class Connection {
  readonly log = vscode.window.createOutputChannel("Seamline", { log: true });
  /** Why no server runs. Empty while one runs or is starting. */
  problem = "";
  readonly #context: vscode.ExtensionContext;
  readonly #changed = new vscode.EventEmitter<void>();
  /** The server started or stopped, or its answers may have changed. */
  readonly onDidChange = this.#changed.event;
  #client: LanguageClient | undefined;
  #started: Promise<void> = Promise.resolve();

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
  }

  get isRunning(): boolean {
    return this.#client?.state === State.Running;
  }

  restart(locate: () => Promise<string | undefined> = () => findServer(this.#context)): Promise<void> {
    this.#started = this.#started.then(async () => {
      await this.stop();
      this.#report("");
      try {
        const command = await locate();
        await (command ? this.#start(command) : this.#offerInstall());
      } catch (error) {
        void this.#fail(error instanceof Error ? error.message : String(error));
      }
    });
    return this.#started;
  }

  async stop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }

  async ask<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method][1]> {
    await this.#started;
    if (!this.#client || !this.isRunning) {
      throw new Error(this.problem || "The server is not running.");
    }
    const name = `seamline/${method}`;
    return token ? this.#client.sendRequest(name, params, token) : this.#client.sendRequest(name, params);
  }

  async #start(command: string): Promise<void> {
    const pushSettings = () =>
      client.sendNotification(DidChangeConfigurationNotification.type, { settings: { seamline: serverSettings() } });
    const client: LanguageClient = new LanguageClient(
      "seamline",
      "Seamline",
      // Not in the workspace, so that nothing there can be taken for a module or a program.
      { command, args: ["--stdio"], options: { cwd: dirname(command) } },
      {
        documentSelector: [{ scheme: "file", pattern: FILES }],
        outputChannel: this.log,
        initializationOptions: serverSettings,
        middleware: {
          ...featureMiddleware(this),
          workspace: {
            configuration: ({ items }) => items.map(serverSettings),
            didChangeConfiguration: pushSettings,
          },
        },
      },
    );
    this.#client = client;
    client.onNotification("seamline/graphChanged", () => this.#changed.fire());
    client.onDidChangeState(({ newState }) => {
      if (client === this.#client) {
        this.#report(newState === State.Stopped ? "The server has stopped. The log may say why." : "");
      }
    });
    this.log.info(`Starting ${command}`);
    await client.start();
  }

  #report(problem: string): void {
    this.problem = problem;
    this.#changed.fire();
  }

  #offerInstall(): void {
    const isBroken = wasInstalled(this.#context);
    this.#report(isBroken ? "The server's Python is gone." : "The server is not installed.");
    const question = isBroken
      ? "The Python that Seamline's server was installed with is gone. Install the server again?"
      : "Seamline's server is not installed. Install it in a private Python environment?";
    const offer = `${question} pip will download its dependencies.`;
    void vscode.window.showInformationMessage(offer, "Install", "Set Path").then((choice) => {
      if (choice === "Install") {
        const options = { location: vscode.ProgressLocation.Notification, title: "Installing Seamline's server" };
        void this.restart(async () =>
          vscode.window.withProgress(options, () => installServer(this.#context, this.log)),
        );
      } else if (choice) {
        openPathSetting();
      }
    });
  }

  async #fail(problem: string): Promise<void> {
    this.#report(problem);
    const message = asMessage(`Seamline cannot start. ${problem}`);
    const choice = await vscode.window.showErrorMessage(message, "Show Log", "Set Path");
    if (choice === "Show Log") {
      this.log.show();
    } else if (choice) {
      openPathSetting();
    }
  }
}

function openPathSetting(): void {
  void vscode.commands.executeCommand("workbench.action.openSettings", "seamline.server.path");
}

/** Defaults are left out, or they would override `seamline.toml`. That of `references` is the extension's own. */
function serverSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration("seamline");
  const chosen = SERVER_SETTINGS.filter((key) => {
    const values = settings.inspect(key);
    return (values?.workspaceValue ?? values?.globalValue) !== undefined;
  });
  return Object.fromEntries(["references", ...chosen].map((key) => [key, settings.get(key)]));
}
