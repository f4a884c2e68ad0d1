/** A trace as one card for each route: screens, route, handler and tables. It flows as text does, so it fits any pane. */

import { groupedBy, routeKey, tableUses, writersFirst, writes } from "../graphs.ts";
import type { Edge, GraphNode, TracedRoute } from "../protocol.ts";
import { ACCESS, counted, remark } from "../text.ts";
import {
  breakable,
  button,
  edgeLabel,
  element,
  isRequest,
  nodeBox,
  nodeName,
  openButton,
  shortPlace,
} from "./elements.ts";
import type { Page } from "./page.ts";
import { type Part, screenParts, tableParts, visibleEdges, visibleNodes } from "./parts.ts";

const OPEN_UP_TO = 2;

export function summary(page: Page): HTMLElement {
  const loose = page.graph.edges.filter((edge) => !edge.routes.length && edge.kind !== "maps-to");
  const table = soleTable(page);
  const heading = table && page.graph.routes.length !== 1 ? [element("div", "boxes", nodeBox(table))] : [];
  const others = loose.length ? [element("section", "card", callTree(page, loose))] : [];
  const sections = groupedBy(writersFirst(page.graph.routes), (route) => (writes(route) ? "Written" : "Read"));
  const cards = [...sections].flatMap(([verb, routes]) => [
    ...(heading.length ? [element("h2", "", `${verb} by ${counted(routes.length, "route")}`)] : []),
    ...routes.map((route) => card(page, route)),
  ]);
  return element("div", "cards", ...heading, ...others, ...cards);
}

/** Of many routes only the first starts open, and of a table's none does. */
export function isCardOpen(page: Page, route: TracedRoute): boolean {
  const routes = writersFirst(page.graph.routes);
  return page.isOpen(routeKey(route), routes.length <= OPEN_UP_TO || (route === routes[0] && !soleTable(page)));
}

/** The table that all of a trace leads to. */
function soleTable({ graph }: Page): GraphNode | undefined {
  const [table, second] = graph.nodes.filter((node) => node.kind === "table");
  return second || graph.routes.some((route) => !route.tables.length) ? undefined : table;
}

function card(page: Page, route: TracedRoute): HTMLElement {
  const isOpen = isCardOpen(page, route);
  const gist = element("small", "gist", isOpen ? "" : outline(page, route));
  const title = fold(page, routeKey(route), isOpen, element("strong", "", route.id), " ", gist);
  return element("section", "card", title, ...(isOpen ? stages(page, route) : []));
}

function outline(page: Page, route: TracedRoute): string {
  const [main] = tableUses(route);
  const screens = route.screens.length ? counted(route.screens.length, "screen") : "no screen";
  const use = main && (soleTable(page) ? remark(main) : `${ACCESS[main.access]} ${main.name}`);
  return [route.name, screens, use].filter(Boolean).join(" · ");
}

function stages(page: Page, route: TracedRoute): HTMLElement[] {
  const { above, below } = visibleEdges(page, route);
  const handler = page.nodes.get(route.handler);
  const requests = page.graph.edges.filter((edge) => isRequest(edge) && edge.route === route.id);
  const [screens, tests] = screenParts(route) as [Part, Part];
  const callers = [...boxes(page, screens), ...boxes(page, tests)];
  const nobody = requests.length ? "no screen is seen to lead here" : "no request to it was found";
  const tables = tableParts(route);
  const [listed, folded] = [tables.filter((part) => part.shown), tables.filter((part) => !part.shown)];
  return [
    stage("screens", ...(route.screens.length ? [] : [element("small", "", nobody)]), ...callers),
    step(page, `${routeKey(route)} above`, above, requests.length ? [requestLabel(page, requests)] : []),
    stage("handler", ...(handler ? [nodeBox(handler, "handler", route.name)] : [])),
    step(page, `${routeKey(route)} below`, below),
    ...listed.map((part) => stage(part.label, ...boxes(page, part))),
    ...(folded.length ? [stage("also", ...folded.flatMap((part) => boxes(page, part)))] : []),
    ...(tables.length ? [] : [stage("tables", element("small", "", "none was found"))]),
  ];
}

function requestLabel(page: Page, requests: Edge[]): HTMLElement {
  const sorted = requests.toSorted((one, other) => one.confidence - other.confidence);
  return edgeLabel(page, sorted, counted(requests.length, "request"));
}

function stage(label: string, ...contents: HTMLElement[]): HTMLElement {
  return element("div", "stage", element("span", "label", label), element("div", "boxes", ...contents));
}

function boxes(page: Page, part: Part): HTMLElement[] {
  const nodes = visibleNodes(page, part).flatMap((id) => page.nodes.get(id) ?? []);
  const shown = nodes.map((node) =>
    part.label === "screens" && node.screen
      ? nodeBox(node, "screen", node.screen.name, node.screen.url ?? undefined)
      : nodeBox(node, part.written?.includes(node.id) ? "table written" : node.kind),
  );
  const hidden = part.nodes.length - part.shown;
  if (hidden <= 0) {
    return shown;
  }
  const what = part.shown
    ? `${hidden} more`
    : part.label === "tests"
      ? counted(hidden, "test")
      : `${hidden} ${part.label}`;
  const toggle = fold(page, part.fold, page.isOpen(part.fold), what);
  return shown.toSpliced(part.shown, 0, toggle);
}

/** The arrow between two stages. It unfolds into the calls that it stands for. */
function step(page: Page, name: string, edges: Edge[], labels: HTMLElement[] = []): HTMLElement {
  const count = edges.filter((edge) => edge.kind !== "maps-to").length;
  const isOpen = page.isOpen(name);
  const toggle = count ? [fold(page, name, isOpen, counted(count, "step"))] : [];
  const line = element("div", "boxes", ...labels, ...toggle);
  return element("div", "step", line, ...(isOpen && count ? [callTree(page, edges)] : []));
}

function fold(page: Page, name: string, isOpen: boolean, ...contents: (Node | string)[]): HTMLElement {
  const toggle = button("fold", () => page.setOpen(name, !isOpen), ...contents);
  toggle.ariaExpanded = String(isOpen);
  toggle.dataset.fold = name;
  return toggle;
}

/** Each function is unfolded once. A model stands for its table. */
function callTree(page: Page, edges: Edge[]): HTMLElement {
  const calls = edges.filter((edge) => edge.kind !== "maps-to");
  const leaving = groupedBy(calls, (edge) => edge.source);
  const tables = new Map(page.graph.edges.filter((edge) => edge.kind === "maps-to").map((e) => [e.source, e.target]));
  const unfolded = new Set<string>();

  const item = (id: string, edge?: Edge): HTMLElement[] => {
    const node = page.nodes.get(tables.get(id) ?? id);
    if (!node) {
      return [];
    }
    const onward = unfolded.has(id) ? [] : (leaving.get(id) ?? []);
    unfolded.add(id);
    const link = openButton(`link ${node.kind}`, node.location, ...breakable(nodeName(node)));
    const place = node.kind === "table" ? [] : [" ", element("small", "gist", shortPlace(node.location))];
    const verb = edge ? [edgeLabel(page, [edge], isRequest(edge) ? "requests" : undefined)] : [];
    const row = element("div", "row", ...verb, element("span", "", link, ...place));
    const children = onward.flatMap((next) => item(next.target, next));
    return [element("li", "", row, ...(children.length ? [element("ul", "", ...children)] : []))];
  };
  const targets = new Set(calls.map((edge) => edge.target));
  // Those in a cycle that has no way in come last.
  const sources = [...leaving.keys()].toSorted((one, other) => Number(targets.has(one)) - Number(targets.has(other)));
  return element("ul", "calls", ...sources.flatMap((id) => (unfolded.has(id) ? [] : item(id))));
}
