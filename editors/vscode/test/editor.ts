/** A real VS Code (code-server, in headless Chromium) with the packaged extension, and ways to use it. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

export const REPOSITORY = resolve(import.meta.dirname, "../../..");
const TOOLS = process.env.TOOLS ?? join(REPOSITORY, ".tools");
const CODE_SERVER = join(TOOLS, "code-server/share/code-server/out/node/entry.js");
const NODE = join(TOOLS, "code-server/bin/node");

/** Nothing waits this long unless it fails: the limit only has to outlast a busy machine. */
export const PATIENCE = 240_000;
const ATTEMPT = 15_000;

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  // A tooltip would cover what is to be clicked.
  "workbench.hover.delay": PATIENCE,
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": false,
  "editor.suggestOnTriggerCharacters": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "typescript.disableAutomaticTypeAcquisition": true,
  // The example's packages are not installed.
  "typescript.validate.enable": false,
};

interface Options {
  settings?: Record<string, unknown>;
  /** The `PATH` that the extension sees, after Node's own folder. */
  path?: string;
  untrusted?: boolean;
}

export class Editor {
  page!: Page;
  readonly home = mkdtempSync(join(tmpdir(), "seamline-vscode-"));
  #server: ChildProcess | undefined;
  #browser: Browser | undefined;
  #address = "";

  async start(folder: string, { settings, path = process.env.PATH, untrusted }: Options = {}): Promise<void> {
    const { home } = this;
    this.configure(settings);
    const env = {
      ...process.env,
      // The extension host must run on code-server's own Node.
      PATH: `${join(TOOLS, "code-server/bin")}:${path}`,
      // Without this, VS Code takes its PATH from a login shell.
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: join(home, "config"),
      XDG_DATA_HOME: join(home, "data"),
      SEAMLINE_CACHE_DIR: join(home, "cache"),
    };
    const base = [CODE_SERVER, "--user-data-dir", home, "--extensions-dir", join(home, "extensions")];
    execFileSync(NODE, [...base, "--install-extension", resolve(import.meta.dirname, "../seamline.vsix")], { env });
    const off = ["telemetry", "update-check", "proxy", ...(untrusted ? [] : ["workspace-trust"])];
    const serve = ["--bind-addr", "127.0.0.1:0", "--auth", "none", ...off.map((name) => `--disable-${name}`)];
    this.#server = spawn(NODE, [...base, ...serve], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.#address = await listening(this.#server);

    const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
    this.#browser = await chromium.launch({ executablePath, timeout: PATIENCE });
    const permissions = ["clipboard-read", "clipboard-write"];
    this.page = await this.#browser.newPage({ viewport: { width: 1280, height: 800 }, permissions });
    this.page.setDefaultTimeout(ATTEMPT);
    await this.openFolder(folder);
  }

  async openFolder(folder: string): Promise<void> {
    await this.page.goto(`${this.#address}?folder=${encodeURIComponent(folder)}`, { timeout: PATIENCE });
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: PATIENCE });
  }

  configure(settings: Record<string, unknown> = {}): void {
    mkdirSync(join(this.home, "User"), { recursive: true });
    writeFileSync(join(this.home, "User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    if (this.#server?.pid && this.#server.exitCode === null) {
      process.kill(-this.#server.pid, "SIGKILL");
      await once(this.#server, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A keystroke can be lost while VS Code is busy, so the steps are repeated, with more time, until they hold. */
  async eventually(steps: () => Promise<unknown>): Promise<void> {
    const deadline = Date.now() + PATIENCE;
    for (let timeout = ATTEMPT; ; timeout *= 2) {
      this.page.setDefaultTimeout(timeout);
      try {
        await steps();
        return;
      } catch (error) {
        if (Date.now() > deadline) {
          await this.page.screenshot({
            path: join(TOOLS, "vscode-failure.png"),
          });
          throw error;
        }
        await this.page.keyboard.press("Escape");
        await sleep(500);
      }
    }
  }

  async open(file: string, line: number, column: number): Promise<void> {
    await this.#quickOpen(`${file}:${line}:${column}`, file.slice(file.lastIndexOf("/") + 1));
    await this.isAt(file, line, column);
  }

  async isAt(file: string, line: number, column?: number): Promise<void> {
    const name = file.slice(file.lastIndexOf("/") + 1);
    await this.page.locator(`.editor-group-container.active .monaco-editor[data-uri$="/${name}"]`).first().waitFor();
    await this.page
      .locator(".statusbar-item", { hasText: new RegExp(`Ln ${line}, Col ${column ?? "\\d+"}\\b`) })
      .waitFor();
  }

  async run(command: string): Promise<void> {
    await this.#quickOpen(`>${command}`, command);
  }

  async #quickOpen(typed: string, label: string): Promise<void> {
    // A click takes the keyboard back from a webview.
    await this.page.locator(".command-center-center").click();
    await this.type(typed);
    await this.focusedChoice(label).waitFor();
    await this.page.keyboard.press("Enter");
  }

  async type(text: string): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(text);
  }

  choice(text: string | RegExp): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  }

  focusedChoice(text: string | RegExp): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: text });
  }

  row(text: string | RegExp): Locator {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: text }).last();
  }

  async unfold(text: string | RegExp): Promise<Locator> {
    const row = this.row(text);
    if ((await row.getAttribute("aria-expanded")) !== "true") {
      await row.locator(".monaco-tl-twistie").click();
    }
    return row;
  }

  async revert(file: string): Promise<void> {
    await this.open(file, 1, 1);
    await this.run("File: Revert File");
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text }).first();
  }

  status(text: string): Locator {
    return this.page.locator(`.statusbar-item[aria-label*="${text}"]`).first();
  }

  get hover(): Locator {
    return this.page.locator(".monaco-editor .monaco-hover:visible").first();
  }

  get trace(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }
}

function listening(server: ChildProcess): Promise<string> {
  return new Promise((found, failed) => {
    let output = "";
    server.stdout?.on("data", (chunk) => {
      output += chunk;
      const address = output.match(/listening on (http:\S+)\s/)?.[1];
      if (address) {
        found(address);
      }
    });
    server.on("exit", () => failed(new Error(`code-server ended:\n${output}`)));
  });
}
