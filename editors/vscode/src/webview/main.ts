/** The trace page: a toolbar, the diagram, and the evidence of the chosen edge. */

import type { Edge, Graph } from "../protocol.ts";
import { counted } from "../text.ts";
import { drawDiagram } from "./diagram.ts";
import { button, edgeName, editor, element, nodeName, shortPlace } from "./elements.ts";
import { ownEdges, through } from "./subgraphs.ts";

const SMALLEST_READABLE = 0.7;
const EDGES_AT_A_GLANCE = 30;
const EDGES_IN_ONE_DIAGRAM = 100;
const ZOOM_STEP = 1.25;

const canvas = element("div", "canvas");
const viewport = element("main", "", canvas);
const details = element("footer", "");
const summary = element("span", "summary");
const withDependencies = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
const dependencies = element("label", "", withDependencies, "Dependencies");
const route = Object.assign(document.createElement("select"), { ariaLabel: "Route" });
let graph: Graph = { approximate: true, nodes: [], edges: [] };
let size = { width: 1, height: 1 };
let scale = 1;

function zoom(to: number): void {
  scale = Math.min(2, Math.max(0.1, to));
  canvas.style.zoom = String(scale);
}

function fitting(): number {
  return Math.min(1, viewport.clientWidth / size.width, viewport.clientHeight / size.height);
}

function draw(): void {
  const chosen = route.value ? through(graph.edges, route.value) : graph.edges;
  const edges = withDependencies.checked ? chosen : ownEdges(chosen);
  const joined = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  const nodes = graph.nodes.filter((node) => joined.has(node.id));
  const tables = nodes.filter((node) => node.kind === "table");
  summary.textContent = `${counted(edges.length, "step")} · ${counted(tables.length, "table")} · approximate`;
  dependencies.hidden = !graph.edges.some((edge) => edge.kind === "inject");
  const caveats = (graph.caveats ?? []).map((caveat) => element("li", "", ...withCode(caveat)));
  const notes = element(
    "details",
    "",
    element("summary", "", counted(caveats.length, "caveat")),
    element("ul", "", ...caveats),
  );
  details.replaceChildren(element("p", "hint", "Click a box to open its code, or a label to see the evidence."));
  details.append(...(caveats.length ? [notes] : []));
  zoom(1);
  size = drawDiagram(canvas, nodes, edges, explain);
  zoom(Math.max(SMALLEST_READABLE, fitting()));
  canvas.querySelector(".handler, .node")?.scrollIntoView({ block: "nearest", inline: "center" });
}

/** A large trace starts with less shown: one handler of many, and without the steps of signing in. */
function offerParts(): void {
  const requests = graph.edges.filter((edge) => edge.kind === "http");
  const handlers = [...new Map(requests.map((edge) => [edge.target, edgeName(edge)]))];
  const options = handlers.map(([id, name]) => new Option(name, id)).sort((a, b) => a.text.localeCompare(b.text));
  route.replaceChildren(new Option("All routes", ""), ...options);
  route.hidden = options.length < 2;
  route.selectedIndex = !route.hidden && ownEdges(graph.edges).length > EDGES_IN_ONE_DIAGRAM ? 1 : 0;
  withDependencies.checked = graph.edges.length <= EDGES_AT_A_GLANCE || ownEdges(graph.edges).length === 0;
}

function explain(edge: Edge): void {
  const ends = [edge.source, edge.target].flatMap((id) => graph.nodes.filter((node) => node.id === id).map(nodeName));
  const grade = element("small", "", `confidence ${edge.confidence.toFixed(2)} · ${edge.evidenceClass}`);
  const steps = edge.evidence.map(({ text, location }) => {
    const link = button("link", () => editor.postMessage(location), shortPlace(location));
    return element("li", "", element("span", "", ...withCode(text)), link);
  });
  details.replaceChildren(element("h2", "", ends.join(" → "), " ", grade), element("ul", "evidence", ...steps));
}

function withCode(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

function tool(label: string, name: string, press: () => void): HTMLElement {
  return Object.assign(button("tool", press, label), { title: name, ariaLabel: name });
}

const tools = [
  tool("−", "Zoom out", () => zoom(scale / ZOOM_STEP)),
  tool("+", "Zoom in", () => zoom(scale * ZOOM_STEP)),
  tool("Fit", "Fit the whole diagram", () => zoom(fitting())),
];
document.body.append(element("header", "", summary, route, dependencies, ...tools), viewport, details);
withDependencies.addEventListener("change", draw);
route.addEventListener("change", draw);
viewport.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (buttons === 1) {
    viewport.scrollBy(-movementX, -movementY);
  }
});
window.addEventListener("message", (event: MessageEvent<Graph>) => {
  if (JSON.stringify(event.data) !== JSON.stringify(graph)) {
    graph = event.data;
    offerParts();
    draw();
  }
});
editor.postMessage("ready");
