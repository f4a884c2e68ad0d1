/** What the server could not read, kept for the status item and the side bar. */

import * as vscode from "vscode";
import type { Connection } from "./connection.ts";
import type { Doctor } from "./protocol.ts";

/** The report looks at every request, so it waits for a pause in typing. */
const PAUSE_MILLISECONDS = 2000;

export class Gaps {
  /** Undefined until the workspace has been read. */
  report: Doctor | undefined;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #server: Connection;
  readonly #listener: vscode.Disposable;
  #timer: NodeJS.Timeout | undefined;

  constructor(server: Connection) {
    this.#server = server;
    this.#listener = server.onDidChange(() => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#refresh(), this.report && server.isRunning ? PAUSE_MILLISECONDS : 0);
    });
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#listener.dispose();
  }

  async #refresh(): Promise<void> {
    const report = await this.#ask().catch((error) => void this.#server.log.warn(String(error)));
    if (JSON.stringify(report) !== JSON.stringify(this.report)) {
      this.report = report;
      void vscode.commands.executeCommand("setContext", "seamline.hasGaps", Boolean(report?.gaps.length));
      this.#changed.fire();
    }
  }

  async #ask(): Promise<Doctor | undefined> {
    const isReady = this.#server.isRunning && (await this.#server.ask("status", {})).state === "ready";
    return isReady ? this.#server.ask("doctor", {}) : undefined;
  }
}
