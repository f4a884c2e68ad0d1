/** The trace page: a toolbar, the summary or the diagram, and the evidence of the chosen step. */

import { EMPTY_GRAPH, edgeKey, unique } from "../graphs.ts";
import type { Edge, TraceMessage } from "../protocol.ts";
import { counted } from "../text.ts";
import { drawDiagram } from "./diagram.ts";
import { button, editor, element, nodeName, openButton, shortPlace } from "./elements.ts";
import type { Page } from "./page.ts";
import { visibleEdges } from "./parts.ts";
import { isCardOpen, summary } from "./summary.ts";

const SMALLEST_READABLE = 0.75;
const ZOOM_STEP = 1.25;

const canvas = element("div", "canvas");
const viewport = element("main", "");
const details = element("footer", "");
const counts = element("span", "counts");
const folds = new Map<string, boolean>();
let shown: TraceMessage = { trace: 0, graph: EMPTY_GRAPH };
let explained: string[] = [];
let isDiagram = false;
let size = { width: 1, height: 1 };
/** Until the reader zooms, the diagram is fitted to the pane. */
let chosenScale: number | undefined;

const page: Page = {
  graph: EMPTY_GRAPH,
  nodes: new Map(),
  isOpen: (fold, atFirst = false) => folds.get(fold) ?? atFirst,
  setOpen(fold, isOpen) {
    folds.set(fold, isOpen);
    draw();
    viewport.querySelector<HTMLElement>(`[data-fold="${CSS.escape(fold)}"]`)?.focus({ preventScroll: true });
  },
  explain(edges) {
    explained = edges.map(edgeKey);
    drawDetails();
  },
};

function draw(): void {
  const { routes, nodes } = page.graph;
  const tables = nodes.filter((node) => node.kind === "table");
  const state = shown.isOutOfDate ? "out of date: nothing is traced from there now" : "approximate";
  counts.textContent = `${counted(routes.length, "route")} · ${counted(tables.length, "table")} · ${state}`;
  counts.classList.toggle("doubtful", Boolean(shown.isOutOfDate));
  document.body.classList.toggle("diagram", isDiagram);
  viewToggle.textContent = isDiagram ? "Summary" : "Diagram";
  const { scrollLeft, scrollTop } = viewport;
  viewport.replaceChildren(isDiagram ? canvas : summary(page));
  if (isDiagram) {
    canvas.style.zoom = "1";
    size = drawDiagram(page, canvas, diagramEdges(), viewport.clientWidth / SMALLEST_READABLE);
    zoom(chosenScale);
  }
  viewport.scrollTo(scrollLeft, scrollTop);
  drawDetails();
}

/** The diagram has what the summary has unfolded; if that is no route, all of them. */
function diagramEdges(): Edge[] {
  const { routes, edges } = page.graph;
  const open = routes.filter((route) => isCardOpen(page, route));
  const onRoutes = (open.length ? open : routes).flatMap((route) => Object.values(visibleEdges(page, route)).flat());
  return unique([...onRoutes, ...edges.filter((edge) => !edge.routes.length)], edgeKey);
}

function fitting(): number {
  return Math.min(1, viewport.offsetWidth / size.width, viewport.offsetHeight / size.height);
}

function zoom(to: number | undefined): void {
  chosenScale = to && Math.min(2, Math.max(0.1, to));
  canvas.style.zoom = String(chosenScale ?? Math.max(SMALLEST_READABLE, fitting()));
}

function drawDetails(): void {
  const edges = page.graph.edges.filter((edge) => explained.includes(edgeKey(edge)));
  if (edges.length) {
    details.replaceChildren(
      element(
        "span",
        "close",
        tool("×", "Close the evidence", () => page.explain([])),
      ),
      ...edges.flatMap(evidence),
    );
    return;
  }
  const caveats = (page.graph.caveats ?? []).map((caveat) => element("li", "", ...withCode(caveat)));
  const heading = element("summary", "", `Not followed: ${caveats.length}`);
  const hint = element("p", "hint", "A box opens its code, and a confidence its evidence.");
  details.replaceChildren(caveats.length ? element("details", "", heading, element("ul", "", ...caveats)) : hint);
}

function evidence(edge: Edge): HTMLElement[] {
  const ends = [edge.source, edge.target].flatMap((id) => page.nodes.get(id) ?? []).map(nodeName);
  const grade = element("small", "", `confidence ${edge.confidence.toFixed(2)} · ${edge.evidenceClass}`);
  const steps = [...edge.triggers, ...edge.evidence].map(({ text, location }) =>
    element("li", "", element("span", "", ...withCode(text)), openButton("link", location, shortPlace(location))),
  );
  return [element("h2", "", ends.join(" → "), " ", grade), element("ul", "evidence", ...steps)];
}

function withCode(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

function tool(label: string, name: string, press: () => void): HTMLElement {
  return Object.assign(button("tool", press, label), { title: name, ariaLabel: name });
}

const viewToggle = button("tool", () => {
  isDiagram = !isDiagram;
  draw();
  viewport.scrollTo(0, 0);
  viewport.querySelector(".canvas .handler")?.scrollIntoView({ block: "center", inline: "center" });
});
const zoomTools = element(
  "span",
  "zoom",
  tool("−", "Zoom out", () => zoom(Number(canvas.style.zoom) / ZOOM_STEP)),
  tool("+", "Zoom in", () => zoom(Number(canvas.style.zoom) * ZOOM_STEP)),
  tool("Fit", "Fit the whole diagram", () => zoom(fitting())),
);
document.body.append(element("header", "", counts, zoomTools, viewToggle), viewport, details);

viewport.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (isDiagram && buttons === 1) {
    viewport.scrollBy(-movementX, -movementY);
  }
});
let width = 0;
window.addEventListener("resize", () => {
  // A hidden page has no width. It keeps its zoom for when it is shown again.
  if (window.innerWidth && window.innerWidth !== width) {
    [width, chosenScale] = [window.innerWidth, undefined];
    draw();
  }
});
window.addEventListener("message", ({ data }: MessageEvent<TraceMessage>) => {
  if (JSON.stringify(data) === JSON.stringify(shown)) {
    return;
  }
  if (data.trace !== shown.trace) {
    folds.clear();
    [explained, isDiagram, chosenScale, width] = [[], false, undefined, window.innerWidth];
    viewport.scrollTo(0, 0);
  }
  shown = data;
  Object.assign(page, { graph: data.graph, nodes: new Map(data.graph.nodes.map((node) => [node.id, node])) });
  draw();
});
editor.postMessage("ready");
