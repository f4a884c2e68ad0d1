/** Between the protocol's locations and the editor. */

import * as vscode from "vscode";
import type { Location, TextDocumentPositionParams } from "vscode-languageclient";

export function cursor(): TextDocumentPositionParams | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    return undefined;
  }
  return positionIn(editor.document, editor.selection.active);
}

export function positionIn(document: vscode.TextDocument, { line, character }: vscode.Position) {
  return { textDocument: { uri: document.uri.toString() }, position: { line, character } };
}

export function startOf(location: Location): TextDocumentPositionParams {
  return { textDocument: { uri: location.uri }, position: location.range.start };
}

export function placeLabel({ uri, range }: Location): string {
  return `${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}:${range.start.line + 1}`;
}

export function editorLocation({ uri, range: { start, end } }: Location): vscode.Location {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.Location(vscode.Uri.parse(uri), range);
}

export function openCommand(location: Location, viewColumn?: vscode.ViewColumn) {
  const { uri, range } = editorLocation(location);
  const options = { selection: new vscode.Range(range.start, range.start), viewColumn };
  return { command: "vscode.open", title: "Open", arguments: [uri, options] };
}

export async function reveal(location: Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const open = openCommand(location, viewColumn);
  await vscode.commands.executeCommand(open.command, ...open.arguments);
}
