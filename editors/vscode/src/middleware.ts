/** What the extension adds to the standard requests: a preview for a rename, and links under a hover. */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient";
import { choice, jump } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { editorLocation, placeLabel, positionIn } from "./places.ts";
import type { Rename } from "./protocol.ts";
import { asLinkArguments, asMessage, counted } from "./text.ts";

const ROLES = { route: "The route", request: "Requests", link: "Links", text: "Other text with the route's path" };
const CONFLICTS_SHOWN = 3;

/** While this holds, package.json binds Enter in the rename box to "rename with preview". */
function setRenaming(isRenaming: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "seamline.renamingRoute", isRenaming);
}

export function featureMiddleware(server: Connection): Middleware {
  return {
    async prepareRename(document, position, token, next) {
      // The client turns "not ours" into a refusal, which would stop the language's own rename.
      const range = await Promise.resolve(next(document, position, token)).catch(() => undefined);
      await setRenaming(Boolean(range));
      if (range) {
        const moved = vscode.window.onDidChangeTextEditorSelection(() => {
          moved.dispose();
          void setRenaming(false);
        });
      }
      return range;
    },

    async provideRenameEdits(document, position, newName, token) {
      const rename = await server.ask("rename", { ...positionIn(document, position), newName }, token);
      if (rename.oldName && rename.refusal) {
        const places = rename.conflicts.slice(0, CONFLICTS_SHOWN).map(({ location }) => placeLabel(location));
        throw new Error(
          asMessage(`Not renamed: ${rename.refusal}.${places.length ? ` See ${places.join(", ")}` : ""}`),
        );
      }
      void tellUnchanged(rename);
      return rename.oldName ? previewed(rename) : undefined;
    },

    async provideHover(document, position, token, next) {
      const hover = await next(document, position, token);
      const at = asLinkArguments([positionIn(document, position)]);
      // Apart from the server's text, which is never trusted with commands.
      const links = new vscode.MarkdownString(
        `[All evidence](command:seamline.showEvidence?${at} "List the evidence") · [Trace](command:seamline.showTrace?${at} "Show the trace")`,
      );
      links.isTrusted = { enabledCommands: ["seamline.showEvidence", "seamline.showTrace"] };
      hover?.contents.push(links);
      return hover;
    },
  };
}

/** The preview gives an edit's reason only in a tooltip, and is gone once it is applied. */
async function tellUnchanged({ unchanged, oldName }: Rename): Promise<void> {
  const [first] = unchanged;
  if (!first) {
    return;
  }
  const message = `${counted(unchanged.length, "place")} may still need \`${oldName}\` changed. In ${placeLabel(first.location)}, ${first.reason}.`;
  if (await vscode.window.showWarningMessage(asMessage(message), "List")) {
    const choices = unchanged.map(({ reason, location }) => choice("warning", reason, "", location));
    await jump(choices, { approximate: true }, "Left unchanged");
  }
}

/** The preview groups edits by label, and leaves unticked those that need confirmation. */
function previewed({ newName, edits, unchanged }: Rename): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const { location, role } of edits) {
    const { uri, range } = editorLocation(location);
    edit.replace(uri, range, newName, { label: ROLES[role], needsConfirmation: false });
  }
  for (const { location, reason, editable } of unchanged) {
    const { uri, range } = editorLocation(location);
    const iconPath = new vscode.ThemeIcon("warning");
    if (editable) {
      const [label, description] = ["Not sure", "looks like the route's path; tick it to change it"];
      edit.replace(uri, range, newName, { label, description, iconPath, needsConfirmation: true });
    } else {
      edit.insert(uri, range.start, "", { label: `Change by hand: ${reason}`, iconPath, needsConfirmation: true });
    }
  }
  return edit;
}
