/** The side bar: routes, tables with the routes and screens that use them, and gaps. */

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Connection } from "./connection.ts";
import type { Gaps } from "./gaps.ts";
import { tableUses, writersFirst, writes } from "./graphs.ts";
import { openCommand, placeLabel } from "./places.ts";
import type { Gap, GraphNode, Model, Route, TracedRoute } from "./protocol.ts";
import { type Group, grouped } from "./routeGroups.ts";
import { ACCESS, handlerName, remark } from "./text.ts";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const METHOD_COLOURS: Record<string, string> = {
  GET: "charts.blue",
  POST: "charts.green",
  PUT: "charts.yellow",
  PATCH: "charts.yellow",
  DELETE: "charts.red",
};

/** The commands on a row's buttons are given the row. */
export class Row extends vscode.TreeItem {
  children: () => Row[] | Promise<Row[]> = () => [];
  location?: Location;
  route?: Route;
  table?: string;
}

/** A view's top rows, and what to say above them. */
interface Contents {
  rows: Row[];
  message?: string;
}

export function createTrees(server: Connection, gaps: Gaps): vscode.Disposable[] {
  const routes = async () => {
    const answer = await server.ask("routes", {});
    const reasons = answer.routes.length ? [] : (await server.ask("doctor", {})).gaps.map((gap) => gap.message);
    return contents(topRows(answer.routes), "No routes were found.", reasons);
  };
  const tables = async () => {
    const { models, caveats = [] } = await server.ask("models", {});
    return contents(tableRows(server, models), "No models were found.", caveats);
  };
  return [
    ...createTree(server, "routes", server.onDidChange, routes),
    ...createTree(server, "tables", server.onDidChange, tables),
    ...createTree(server, "gaps", gaps.onDidChange, async () => ({ rows: (gaps.report?.gaps ?? []).map(gapRow) })),
  ];
}

function contents(rows: Row[], nothing: string, reasons: string[]): Contents {
  const sentences = reasons.map((reason) => `${reason.replace(/^./, (first) => first.toUpperCase())}.`);
  return { rows, message: rows.length ? undefined : [nothing, ...sentences].join(" ") };
}

function createTree(server: Connection, name: string, onDidChange: vscode.Event<void>, load: () => Promise<Contents>) {
  const getChildren = async (parent?: Row) => {
    if (parent) {
      return parent.children();
    }
    const { rows, message } = server.isRunning ? await load() : { rows: [], message: server.problem || "Starting…" };
    view.message = message;
    return rows;
  };
  const changed = new vscode.EventEmitter<undefined>();
  const view: vscode.TreeView<Row> = vscode.window.createTreeView(`seamline.${name}`, {
    treeDataProvider: { getChildren, getTreeItem: (row) => row, onDidChangeTreeData: changed.event },
    showCollapseAll: name !== "gaps",
  });
  return [view, onDidChange(() => changed.fire(undefined))];
}

/** A prefix that every route has is written once. */
function topRows(routes: Route[]): Row[] {
  const all = grouped(routes);
  return groupRows(all.prefix ? { ...all, groups: [all], routes: [] } : all, "");
}

function groupRows(group: Group, shown: string): Row[] {
  const folders = group.groups.map((inner) => {
    const row = new Row(inner.prefix.slice(shown.length), group.groups.length === 1 ? Expanded : Collapsed);
    row.id = inner.prefix;
    row.description = String(inner.size);
    row.iconPath = new vscode.ThemeIcon("symbol-namespace");
    row.children = () => groupRows(inner, inner.prefix);
    return row;
  });
  return [...folders, ...group.routes.map((route) => routeRow(route, shown))];
}

function routeRow(route: Route, shown: string): Row {
  const row = leaf(`${route.method} ${route.path.slice(shown.length) || "/"}`, handlerName(route), route.location);
  const condition = route.condition ? `\nonly if ${route.condition}` : "";
  row.tooltip = `${route.method} ${route.path}\n${row.tooltip}${condition}`;
  row.iconPath = new vscode.ThemeIcon(
    "circle-filled",
    new vscode.ThemeColor(METHOD_COLOURS[route.method] ?? "foreground"),
  );
  row.contextValue = "seamline.route";
  row.route = route;
  return row;
}

function tableRows(server: Connection, models: Model[]): Row[] {
  const name = (model: Model) => model.table ?? model.name;
  return models
    .toSorted((one, other) => name(one).localeCompare(name(other)))
    .map((model) => {
      const row = leaf(name(model), model.table ? model.name : "table unknown", model.location);
      row.iconPath = new vscode.ThemeIcon("database");
      row.contextValue = "seamline.table";
      const { table } = model;
      if (table) {
        Object.assign(row, { table, collapsibleState: Collapsed, children: () => userRows(server, table) });
      }
      return row;
    });
}

/** The routes that write a table, and then those that read it. */
async function userRows(server: Connection, table: string): Promise<Row[]> {
  const graph = await server.ask("traceTable", { name: table });
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const rows = writersFirst(graph.routes).flatMap((route) => userRow(route, nodes));
  return rows.length ? rows : [new Row("No route is seen to use it")];
}

function userRow(route: TracedRoute, nodes: Map<string, GraphNode>): Row[] {
  const handler = nodes.get(route.handler);
  const use = tableUses(route).at(writes(route) ? -1 : 0);
  if (!handler || !use) {
    return [];
  }
  const row = routeRow({ method: route.method, path: route.path, name: route.name, location: handler.location }, "");
  const facts = [writes(route) ? "writes" : ACCESS[use.access], route.name, remark(use)];
  row.description = facts.filter(Boolean).join(" · ");
  row.iconPath = writes(route)
    ? new vscode.ThemeIcon("edit", new vscode.ThemeColor("charts.orange"))
    : new vscode.ThemeIcon("eye", new vscode.ThemeColor("charts.blue"));
  row.collapsibleState = Collapsed;
  const screens = route.screens.flatMap((id) => nodes.get(id) ?? []);
  row.children = () => (screens.length ? screens.map(screenRow) : [new Row("No screen is seen to call it")]);
  return [row];
}

function screenRow({ screen, name, location }: GraphNode): Row {
  const row = leaf(screen?.name ?? name, screen?.url ?? "", location);
  row.iconPath = new vscode.ThemeIcon("browser");
  return row;
}

function gapRow({ code, message, location }: Gap): Row {
  const row = location ? leaf(message, placeLabel(location), location) : new Row(message);
  row.tooltip = `${message}\n${code}${location ? ` · ${placeLabel(location)}` : ""}`;
  row.iconPath = new vscode.ThemeIcon("warning");
  return row;
}

function leaf(label: string, description: string, location: Location): Row {
  const row = new Row(label);
  row.description = description;
  row.tooltip = placeLabel(location);
  row.command = openCommand(location);
  row.location = location;
  return row;
}
