/** The commands that answer with a jump, a list to pick from, or the clipboard. */

import * as vscode from "vscode";
import type { Location, TextDocumentPositionParams } from "vscode-languageclient";
import type { Connection } from "./connection.ts";
import { cursor, editorLocation, placeLabel, reveal, startOf } from "./places.ts";
import type { Answer, Route, Target } from "./protocol.ts";
import { pickRoute } from "./routePicker.ts";
import { ACCESS, asLabel, asMessage, handlerName, remark } from "./text.ts";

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

function targetChoice({ method, route, location, confidence, ...handler }: Target): Choice {
  const description = `${handlerName(handler)} · ${confidence ? confidence.toFixed(2) : "near miss"}`;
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
  const choices = answer.tables.map((table) => {
    const facts = [`${ACCESS[table.access]} ${table.model ?? "in SQL"}`, table.confidence.toFixed(2), remark(table)];
    return choice("database", table.name, facts.filter(Boolean).join(" · "), table.location);
  });
  if (choices.length) {
    await jump(choices, answer, "Tables reached from here");
  } else {
    tell(["No table is reached from here.", ...(answer.caveats ?? [])].join(" "));
  }
}

export async function showEvidence(server: Connection, at: TextDocumentPositionParams): Promise<void> {
  const answer = await server.ask("evidence", at);
  const choices = answer.claims.flatMap(({ title, evidence }): Choice[] => [
    { label: asLabel(title), kind: vscode.QuickPickItemKind.Separator },
    ...evidence.map(({ text, location }) => ({
      label: asLabel(text),
      description: asLabel(placeLabel(location)),
      location,
    })),
  ]);
  if (choices.length || answer.caveats?.length) {
    await jump(choices, answer, "Evidence");
  } else {
    tell("Nothing is claimed here. Try a request, a handler or a model.");
  }
}

export async function findRoute(server: Connection): Promise<void> {
  const route = await pickRoute(server);
  if (route) {
    await reveal(route.location);
  }
}

/** For a route, or else the request or the handler at the cursor. Where there is neither, the user picks a route. */
export async function copyAsCurl(server: Connection, given?: Route): Promise<void> {
  const origin = vscode.workspace.getConfiguration("seamline").get<string>("curl.origin") || undefined;
  const at = given ? undefined : cursor();
  let commands = at ? (await server.ask("curl", { ...at, origin })).commands : [];
  const route = commands.length ? undefined : (given ?? (await pickRoute(server)));
  if (route) {
    const only = `${route.method} ${route.path}`;
    commands = (await server.ask("curl", { ...startOf(route.location), origin, route: only })).commands;
    if (!commands.length) {
      tell(`${only} has no URL of its own.`);
    }
  }
  const items = commands.map((command) => ({ label: asLabel(command), command }));
  const picked = items.length > 1 ? await vscode.window.showQuickPick(items) : items[0];
  if (picked) {
    await vscode.env.clipboard.writeText(picked.command);
    tell(`Copied: ${picked.command}`);
  }
}

export function choice(icon: string, label: string, description: string, location: Location): Choice {
  return {
    iconPath: new vscode.ThemeIcon(icon),
    label: asLabel(label),
    description: asLabel(description),
    detail: asLabel(placeLabel(location)),
    location,
  };
}

export async function jump(choices: Choice[], { caveats = [] }: Answer, placeHolder: string): Promise<void> {
  const notes: Choice[] = caveats.map((caveat) => ({ label: "$(warning)", description: asLabel(caveat) }));
  const heading: Choice[] = notes.length ? [{ label: "not analysed", kind: vscode.QuickPickItemKind.Separator }] : [];
  const items = [...choices, ...heading, ...notes];
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (picked?.location) {
    await reveal(picked.location);
  }
}
