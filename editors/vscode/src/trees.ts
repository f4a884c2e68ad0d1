/** The Routes and Tables views. */

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Connection } from "./connection.ts";
import { openCommand, placeLabel } from "./places.ts";
import type { Model, Route } from "./protocol.ts";
import { type Group, grouped } from "./routeGroups.ts";

const METHOD_COLOURS: Record<string, string> = {
  GET: "charts.blue",
  POST: "charts.green",
  PUT: "charts.yellow",
  PATCH: "charts.yellow",
  DELETE: "charts.red",
};

/** The commands on a row's buttons are given the row. */
export class Row extends vscode.TreeItem {
  children: Row[] = [];
  location?: Location;
}

export function createTrees(server: Connection): vscode.Disposable[] {
  return [
    ...createTree(server, "routes", async () => topRows((await server.ask("routes", {})).routes)),
    ...createTree(server, "tables", async () => tableRows((await server.ask("models", {})).models)),
  ];
}

function createTree(server: Connection, name: string, load: () => Promise<Row[]>): vscode.Disposable[] {
  const getChildren = async (parent?: Row) => {
    if (parent) {
      return parent.children;
    }
    const rows = server.isRunning ? await load() : [];
    view.message = rows.length ? undefined : server.isRunning ? `No ${name} found.` : server.problem || "Starting…";
    return rows;
  };
  const changed = new vscode.EventEmitter<undefined>();
  const view: vscode.TreeView<Row> = vscode.window.createTreeView(`seamline.${name}`, {
    treeDataProvider: { getChildren, getTreeItem: (row) => row, onDidChangeTreeData: changed.event },
    showCollapseAll: name === "routes",
  });
  return [view, server.onDidChange(() => changed.fire(undefined))];
}

/** A prefix that every route has is written once. */
function topRows(routes: Route[]): Row[] {
  const all = grouped(routes);
  return groupRows(all.prefix ? { ...all, groups: [all], routes: [] } : all, "");
}

function groupRows(group: Group, shown: string): Row[] {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const folders = group.groups.map((inner) => {
    const row = new Row(inner.prefix.slice(shown.length), group.groups.length === 1 ? Expanded : Collapsed);
    row.id = inner.prefix;
    row.description = String(inner.size);
    row.iconPath = new vscode.ThemeIcon("symbol-namespace");
    row.children = groupRows(inner, inner.prefix);
    return row;
  });
  return [...folders, ...group.routes.map((route) => routeRow(route, shown))];
}

function routeRow(route: Route, shown: string): Row {
  const row = leaf(`${route.method} ${route.path.slice(shown.length) || "/"}`, route.name, route.location);
  const condition = route.condition ? `\nonly if ${route.condition}` : "";
  row.tooltip = `${route.method} ${route.path}\n${row.tooltip}${condition}`;
  row.iconPath = new vscode.ThemeIcon(
    "circle-filled",
    new vscode.ThemeColor(METHOD_COLOURS[route.method] ?? "foreground"),
  );
  row.contextValue = "seamline.route";
  return row;
}

function tableRows(models: Model[]): Row[] {
  const name = (model: Model) => model.table ?? model.name;
  return models
    .toSorted((one, other) => name(one).localeCompare(name(other)))
    .map((model) => {
      const row = leaf(name(model), model.table ? model.name : "table unknown", model.location);
      row.iconPath = new vscode.ThemeIcon("database");
      row.contextValue = "seamline.table";
      return row;
    });
}

function leaf(label: string, description: string, location: Location): Row {
  const row = new Row(label);
  row.description = description;
  row.tooltip = placeLabel(location);
  row.command = openCommand(location);
  row.location = location;
  return row;
}
