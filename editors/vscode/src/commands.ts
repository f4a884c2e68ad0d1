/** The commands that answer with a jump, a list to pick from, or the clipboard. */

import * as vscode from "vscode";
import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import type { Connection } from "./connection.ts";
import { cursor, editorLocation, placeLabel, reveal, startOf } from "./places.ts";
import type { Answer, Route, Target } from "./protocol.ts";
import { asLabel, asMessage } from "./text.ts";

const ACCESS = { read: "reads", write: "writes", "read-write": "reads and writes", unknown: "uses" };

interface Choice extends vscode.QuickPickItem {
  location?: Location;
}

export function requireCursor(): TextDocumentPositionParams {
  const at = cursor();
  if (!at) {
    throw new Error("Put the cursor in a source file first.");
  }
  return at;
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(asMessage(message));
}

export async function goToHandler(server: Connection): Promise<void> {
  const answer = await server.ask("goToHandler", requireCursor());
  const [only, second] = answer.targets;
  if (only && !second) {
    await reveal(only.location);
  } else if (only) {
    await jump(answer.targets.map(targetChoice), answer, "Several handlers serve this call");
  } else if (answer.candidates.length) {
    await jump(answer.candidates.map(targetChoice), answer, `No handler: ${answer.reason}`);
  } else {
    tell(`No handler: ${answer.reason}.`);
  }
}

function targetChoice({ method, route, name, location, confidence }: Target): Choice {
  const description = `${name} · ${confidence ? confidence.toFixed(2) : "near miss"}`;
  return choice("symbol-method", `${method} ${route}`, description, location);
}

export async function showCallers(server: Connection, at: TextDocumentPositionParams): Promise<void> {
  const { callers } = await server.ask("callers", at);
  const found = callers.map(({ location }) => editorLocation(location));
  if (found.length) {
    const from = new vscode.Position(at.position.line, at.position.character);
    await vscode.commands.executeCommand(
      "editor.action.showReferences",
      vscode.Uri.parse(at.textDocument.uri),
      from,
      found,
    );
  } else {
    tell("No request to this handler was found.");
  }
}

export async function findTables(server: Connection, at: TextDocumentPositionParams): Promise<void> {
  const answer = await server.ask("findTables", at);
  const choices = answer.tables.map(({ name, access, model, confidence, injected, location }) => {
    const facts = [`${ACCESS[access]} ${model ?? "in SQL"}`, confidence.toFixed(2)];
    return choice("database", name, [...facts, ...(injected ? ["through a dependency"] : [])].join(" · "), location);
  });
  if (choices.length) {
    await jump(choices, answer, "Tables reached from here");
  } else {
    tell(["No table is reached from here.", ...(answer.caveats ?? [])].join(" "));
  }
}

export async function findRoute(server: Connection): Promise<void> {
  const route = await pickRoute(server, (await server.ask("routes", {})).routes);
  if (route) {
    await reveal(route.location);
  }
}

/** A pasted URL shares few words with its route, so the server is asked what serves it. */
function pickRoute(server: Connection, routes: Route[]): Promise<Route | undefined> {
  const all = routes.map((route) => ({
    ...choice("symbol-method", `${route.method} ${route.path}`, route.name, route.location),
    route,
  }));
  const picker = vscode.window.createQuickPick<(typeof all)[number]>();
  picker.placeholder = routes.length ? "Words of a route, or a URL such as GET /api/books/42" : "No routes found";
  picker.matchOnDescription = true;
  picker.items = all;
  picker.onDidChangeValue(async (typed) => {
    const graph = typed.includes("/") ? await server.ask("traceUrl", { url: typed }) : undefined;
    if (typed === picker.value) {
      const served = new Set(routesAmong(routes, graph?.nodes ?? []));
      const first = all.filter((item) => served.has(item.route)).map((item) => ({ ...item, alwaysShow: true }));
      picker.items = [...first, ...all.filter((item) => !served.has(item.route))];
    }
  });
  picker.show();
  return new Promise<Route | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.route));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

function routesAmong(routes: Route[], handlers: { location: Location }[]): Route[] {
  const key = ({ uri, range }: Location) => `${uri}:${range.start.line}:${range.start.character}`;
  const wanted = new Set(handlers.map((handler) => key(handler.location)));
  return routes.filter((route) => wanted.has(key(route.location)));
}

/** For the request or the handler at a position. Where there is neither, the user picks a route. */
export async function copyAsCurl(server: Connection, at: TextDocumentPositionParams | undefined): Promise<void> {
  const origin = vscode.workspace.getConfiguration("seamline").get<string>("curl.origin") || undefined;
  const commandsAt = async (place: TextDocumentPositionParams) =>
    (await server.ask("curl", { ...place, origin })).commands;
  let commands = at ? await commandsAt(at) : [];
  if (!commands.length) {
    const route = await pickRoute(server, (await server.ask("routes", {})).routes);
    commands = route ? await commandsAt(startOf(route.location)) : [];
  }
  const items = commands.map((command) => ({ label: asLabel(command), command }));
  const picked = items.length > 1 ? await vscode.window.showQuickPick(items) : items[0];
  if (picked) {
    await vscode.env.clipboard.writeText(picked.command);
    tell(`Copied: ${picked.command}`);
  }
}

function choice(icon: string, label: string, description: string, location: Location): Choice {
  return {
    iconPath: new vscode.ThemeIcon(icon),
    label: asLabel(label),
    description: asLabel(description),
    detail: asLabel(placeLabel(location)),
    location,
  };
}

async function jump(choices: Choice[], { caveats = [] }: Answer, placeHolder: string): Promise<void> {
  const notes: Choice[] = caveats.map((caveat) => ({ label: "$(warning)", description: asLabel(caveat) }));
  const heading: Choice[] = notes.length ? [{ label: "not analysed", kind: vscode.QuickPickItemKind.Separator }] : [];
  const items = [...choices, ...heading, ...notes];
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (picked?.location) {
    await reveal(picked.location);
  }
}
