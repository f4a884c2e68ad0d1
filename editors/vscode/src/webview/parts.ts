/** Which of a route's screens, tables and calls are shown at first, and which are folded. */

import { between, groupedBy, leadingTo, routeKey, tableUses } from "../graphs.ts";
import type { Edge, TracedRoute } from "../protocol.ts";
import { remark } from "../text.ts";
import type { Page } from "./page.ts";

const AT_A_GLANCE = 6;
const DIRECT = ["writes", "reads", "uses"];

/** Nodes that go together. Those past `shown` lie behind the fold. */
export interface Part {
  fold: string;
  label: string;
  nodes: string[];
  shown: number;
  written?: string[];
}

export function screenParts(route: TracedRoute): Part[] {
  return [part(route, "screens", route.screens, AT_A_GLANCE), part(route, "tests", route.tests, 0)];
}

/** Writes, then reads, then what is reached only indirectly. */
export function tableParts(route: TracedRoute): Part[] {
  const hasDirect = route.tables.some((table) => !remark(table));
  const groups = groupedBy(tableUses(route), (table) => {
    return remark(table) || (table.access === "read" ? "reads" : table.access === "unknown" ? "uses" : "writes");
  });
  const labels = [...DIRECT, ...[...groups.keys()].filter((label) => !DIRECT.includes(label))];
  return labels.flatMap((label) => {
    const tables = groups.get(label) ?? [];
    const nodes = tables.map((table) => table.node);
    const written = tables.filter((table) => table.access.includes("write")).map((table) => table.node);
    const most = DIRECT.includes(label) || !hasDirect ? AT_A_GLANCE : 0;
    return nodes.length ? { ...part(route, label, nodes, most), written } : [];
  });
}

function part(route: TracedRoute, label: string, nodes: string[], most: number): Part {
  // A fold takes as much room as the one node that it would hide.
  const shown = most && nodes.length === most + 1 ? nodes.length : most;
  return { fold: `${routeKey(route)} ${label}`, label, nodes, shown };
}

export function visibleNodes(page: Page, { fold, nodes, shown }: Part): string[] {
  return page.isOpen(fold) ? nodes : nodes.slice(0, shown);
}

/** The route's edges above and below its handler, less those that only something folded needs. */
export function visibleEdges(page: Page, route: TracedRoute): { above: Edge[]; below: Edge[] } {
  const own = page.graph.edges.filter((edge) => edge.routes.includes(route.id));
  const [screens = [], tests = []] = screenParts(route).map((one) => visibleNodes(page, one));
  const hidden = new Set(route.screens.filter((id) => !screens.includes(id)).map((id) => screenKey(page, id)));
  const isShown = (id: string) => (page.nodes.get(id)?.test ? tests.length > 0 : !hidden.has(screenKey(page, id)));
  const above = leadingTo(
    own.filter((edge) => isShown(edge.source)),
    [route.handler],
  );
  const tables = (isDirect: boolean) =>
    tableParts(route).flatMap((one) => (DIRECT.includes(one.label) === isDirect ? visibleNodes(page, one) : []));
  const [direct, indirect] = [tables(true), tables(false)];
  const calls = own.filter((edge) => edge.kind !== "event" && edge.kind !== "inject");
  const below = new Set([...between(calls, [route.handler], direct), ...between(own, [route.handler], indirect)]);
  return { above, below: [...below] };
}

function screenKey(page: Page, id: string): string {
  const node = page.nodes.get(id);
  return node?.screen ? `${node.location.uri} ${node.screen.name}` : id;
}
