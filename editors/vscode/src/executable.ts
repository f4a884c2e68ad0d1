/** Finding `seamline-lsp`, and installing the wheel that the extension carries. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const run = promisify(execFile);
const WINDOWS = process.platform === "win32";
const SERVER = "seamline-lsp";
const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];

/** Undefined if there is none. A setting that names a wrong one is an error, not a reason to look elsewhere. */
export async function findServer(context: vscode.ExtensionContext): Promise<string | undefined> {
  // VS Code hides a workspace's value of this setting until the workspace is trusted.
  const chosen = vscode.workspace.getConfiguration("seamline").get<string>("server.path");
  if (chosen) {
    return chosenServer(chosen);
  }
  return onPath(SERVER) ?? (await privateServer(context));
}

export function wasInstalled(context: vscode.ExtensionContext): boolean {
  return fs.existsSync(privateEnvironment(context).done);
}

/** A virtual environment stops working when the Python that made it is removed or upgraded. */
async function privateServer(context: vscode.ExtensionContext): Promise<string | undefined> {
  const { program, folder } = privateEnvironment(context);
  try {
    await run(program("python"), ["-I", "-c", "import seamline_lsp"], { cwd: folder });
  } catch {
    return undefined;
  }
  return wasInstalled(context) ? program(SERVER) : undefined;
}

function chosenServer(setting: string): string {
  const written = setting.replace(/^~(?=[/\\])/, homedir());
  const isName = path.basename(written) === written;
  if (!isName && !path.isAbsolute(written) && !vscode.workspace.isTrusted) {
    throw new Error(`seamline.server.path (${setting}) lies in this workspace, which is not trusted.`);
  }
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const file = isName ? onPath(written) : path.resolve(folder, written);
  if (!file || !isExecutable(file)) {
    throw new Error(`seamline.server.path (${setting}) is not an executable file.`);
  }
  return file;
}

export async function installServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  const environment = privateEnvironment(context);
  const home = path.dirname(environment.folder);
  // Earlier versions go too.
  await fs.promises.rm(home, { recursive: true, force: true });
  await fs.promises.mkdir(home, { recursive: true });
  const step = async (purpose: string, python: string, ...words: string[]) => {
    try {
      log.info((await run(python, ["-I", "-m", ...words], { cwd: home })).stdout);
    } catch (error) {
      log.error(`${(error as { stdout?: string }).stdout ?? ""}${error}`);
      throw new Error(`${python} could not ${purpose}. The log has its output.`);
    }
  };
  await step("create a virtual environment", await findPython(home), "venv", environment.folder);
  await step("install the server", environment.program("python"), "pip", "install", environment.wheel);
  await fs.promises.writeFile(environment.done, "");
  return environment.program(SERVER);
}

async function findPython(cwd: string): Promise<string> {
  for (const python of PYTHONS.flatMap((name) => onPath(name) ?? [])) {
    try {
      await run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"], { cwd });
      return python;
    } catch {
      // Too old: try the next.
    }
  }
  throw new Error("The server needs Python 3.11 or later, and there is none on the PATH.");
}

/** It is named after the wheel's contents, so that an update of the extension never runs an older server. */
function privateEnvironment(context: vscode.ExtensionContext) {
  const dist = context.asAbsolutePath("dist");
  const wheel = path.join(dist, fs.readdirSync(dist).find((name) => name.endsWith(".whl")) ?? "seamline.whl");
  const hash = createHash("sha256").update(fs.readFileSync(wheel)).digest("hex").slice(0, 12);
  const folder = path.join(context.globalStorageUri.fsPath, "server", hash);
  const program = (name: string) => path.join(folder, WINDOWS ? `Scripts/${name}.exe` : `bin/${name}`);
  return { wheel, folder, program, done: path.join(folder, "installed") };
}

/** Relative entries would name the workspace. pipx and uv install to a folder that a desktop's PATH may lack. */
function onPath(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(homedir(), ".local", "bin")];
  const file = WINDOWS && !name.endsWith(".exe") ? `${name}.exe` : name;
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, file))
    .find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
