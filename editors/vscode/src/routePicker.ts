/** Picking a route by words or by a pasted URL. The server searches and ranks: a URL shares few words with its route. */

import * as vscode from "vscode";
import type { Connection } from "./connection.ts";
import { placeLabel } from "./places.ts";
import type { Route } from "./protocol.ts";
import { asLabel, handlerName } from "./text.ts";

interface Item extends vscode.QuickPickItem {
  route?: Route;
}

export function pickRoute(server: Connection): Promise<Route | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = "Words of a route, or a URL such as GET /api/books/42";
  // Or VS Code puts first whatever has the typed letters.
  Object.assign(picker, { sortByLabel: false });
  let asking: vscode.CancellationTokenSource | undefined;
  let shown = Promise.resolve();

  const search = async (query: string) => {
    asking?.cancel();
    asking = new vscode.CancellationTokenSource();
    const { token } = asking;
    picker.busy = true;
    const items = await itemsFor(server, query, token).catch((error) => [note(error.message ?? String(error))]);
    if (!token.isCancellationRequested) {
      Object.assign(picker, { items, activeItems: items.slice(0, 1), busy: false });
    }
  };
  picker.onDidChangeValue((query) => {
    shown = search(query);
  });
  shown = search("");
  picker.show();
  return new Promise<Route | undefined>((resolve) => {
    picker.onDidAccept(async () => {
      // Enter may follow a paste before its results have come.
      const wasBusy = picker.busy;
      await shown;
      const route = (wasBusy ? picker.items : picker.selectedItems)[0]?.route;
      if (route) {
        resolve(route);
      }
    });
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => {
    asking?.cancel();
    picker.dispose();
  });
}

async function itemsFor(server: Connection, query: string, token: vscode.CancellationToken): Promise<Item[]> {
  const { routes, reason, caveats = [] } = await server.ask("findRoutes", { query }, token);
  if (!routes.length) {
    return [reason ?? "no route was found", ...caveats].map(note);
  }
  return routes.map((route) => ({
    iconPath: new vscode.ThemeIcon("symbol-method"),
    label: asLabel(`${route.method} ${route.path}`),
    description: asLabel(handlerName(route)),
    detail: asLabel(placeLabel(route.location)),
    alwaysShow: true,
    route,
  }));
}

function note(text: string): Item {
  return { iconPath: new vscode.ThemeIcon("info"), label: asLabel(text), alwaysShow: true };
}
