/** Joining traces, and taking the parts of one that belong to a route. */

import type { Edge, Graph, TracedRoute, TracedTable } from "./protocol.ts";
import { remark } from "./text.ts";

export const EMPTY_GRAPH: Graph = { approximate: true, nodes: [], edges: [], routes: [] };

export function merged(first: Graph, second: Graph): Graph {
  return {
    approximate: true,
    nodes: unique([...first.nodes, ...second.nodes], (node) => node.id),
    edges: unique([...first.edges, ...second.edges], edgeKey, (one, other) => ({
      ...one,
      routes: [...new Set([...one.routes, ...other.routes])],
      triggers: one.triggers.length ? one.triggers : other.triggers,
    })),
    routes: unique([...first.routes, ...second.routes], routeKey, (one, other) => ({
      ...one,
      screens: [...new Set([...one.screens, ...other.screens])],
      tests: [...new Set([...one.tests, ...other.tests])],
      tables: unique([...one.tables, ...other.tables], (table) => table.node),
    })),
    caveats: [...new Set([...(first.caveats ?? []), ...(second.caveats ?? [])])],
  };
}

export function edgeKey({ kind, source, target, route }: Edge): string {
  return JSON.stringify([kind, source, target, route]);
}

export function routeKey({ id, handler }: TracedRoute): string {
  return `${id} ${handler}`;
}

export function unique<T>(items: T[], key: (item: T) => string, join = (first: T, _second: T) => first): T[] {
  const byKey = new Map<string, T>();
  for (const item of items) {
    const known = byKey.get(key(item));
    byKey.set(key(item), known ? join(known, item) : item);
  }
  return [...byKey.values()];
}

/** A table that the handler reads, and that only an event or the like writes, counts once for each. */
export function tableUses({ tables }: TracedRoute): TracedTable[] {
  const own = tables.map((table): TracedTable => (table.indirectWrite ? { ...table, access: "read" } : table));
  const others = tables.flatMap((table): TracedTable[] =>
    table.indirectWrite ? [{ ...table, access: "write", [table.indirectWrite]: true }] : [],
  );
  return [...own, ...others];
}

/** Whether the route's own code changes a table. What a dependency writes, such as a session, does not count. */
export function writes(route: TracedRoute): boolean {
  return tableUses(route).some((table) => !table.injected && table.access.includes("write"));
}

/** Writers come before readers, and those that use a table themselves before those that only set something off. */
export function writersFirst(routes: TracedRoute[]): TracedRoute[] {
  const rank = (route: TracedRoute) => (writes(route) ? 0 : 2) + (route.tables.some((table) => !remark(table)) ? 0 : 1);
  return routes.toSorted((one, other) => rank(one) - rank(other) || one.path.localeCompare(other.path));
}

/** The edges that lie on a way from one of the starts to one of the ends. */
export function between(edges: Edge[], starts: string[], ends: string[]): Edge[] {
  return leadingTo(reached(edges, starts, "source", "target"), ends);
}

export function leadingTo(edges: Edge[], ends: string[]): Edge[] {
  return reached(edges, ends, "target", "source");
}

function reached(edges: Edge[], starts: string[], from: "source" | "target", to: "source" | "target"): Edge[] {
  const leaving = groupedBy(edges, (edge) => edge[from]);
  const nodes = new Set(starts);
  for (const node of nodes) {
    for (const edge of leaving.get(node) ?? []) {
      nodes.add(edge[to]);
    }
  }
  return edges.filter((edge) => nodes.has(edge[from]));
}

export function groupedBy<T>(items: T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}
