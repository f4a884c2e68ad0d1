/** Boxes and labels are buttons, laid out by dagre over an SVG of arrows. */

import { Graph as Layout, layout } from "@dagrejs/dagre";
import type { Edge, GraphNode } from "../protocol.ts";
import { button, edgeName, editor, element, nodeName, shortPlace } from "./elements.ts";

interface Point {
  x: number;
  y: number;
}

const MARGIN = 16;
const DOUBTFUL_BELOW = 0.85;

/** `canvas` must be in the document, since the boxes are measured there. */
export function drawDiagram(canvas: HTMLElement, nodes: GraphNode[], edges: Edge[], explain: (edge: Edge) => void) {
  const handlers = new Set(edges.filter((edge) => edge.kind === "http").map((edge) => edge.target));
  const boxes = nodes.map((node) => ({ node, box: nodeBox(node, handlers.has(node.id)) }));
  const labels = edges.map((edge) => ({ edge, label: edgeLabel(edge, explain) }));
  const arrows = svg("svg", {});
  canvas.replaceChildren(arrows, ...boxes.map(({ box }) => box), ...labels.map(({ label }) => label));

  const size = (of: HTMLElement) => ({ width: of.offsetWidth, height: of.offsetHeight });
  const plan = new Layout({ multigraph: true });
  plan.setGraph({ nodesep: 20, ranksep: 26, edgesep: 14, marginx: MARGIN, marginy: MARGIN });
  for (const { node, box } of boxes) {
    plan.setNode(node.id, size(box));
  }
  for (const { edge, label } of labels) {
    plan.setEdge(edge.source, edge.target, { ...size(label), labelpos: "c" }, edge.kind);
  }
  layout(plan);

  for (const { node, box } of boxes) {
    centre(box, plan.node(node.id));
  }
  for (const { edge, label } of labels) {
    const placed = plan.edge(edge.source, edge.target, edge.kind);
    centre(label, placed);
    arrows.append(arrow(placed.points, edge.kind));
  }
  const { width = 0, height = 0 } = plan.graph();
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  return { width, height };
}

function nodeBox(node: GraphNode, isHandler: boolean): HTMLElement {
  const detail = element("small", "", node.kind === "table" ? "table" : shortPlace(node.location));
  const open = () => editor.postMessage(node.location);
  return button(`node ${isHandler ? "handler" : node.kind}`, open, element("strong", "", nodeName(node)), detail);
}

function edgeLabel(edge: Edge, explain: (edge: Edge) => void): HTMLElement {
  const confidence = element("small", edge.confidence < DOUBTFUL_BELOW ? "doubtful" : "", edge.confidence.toFixed(2));
  const select = () => {
    document.querySelector(".selected")?.classList.remove("selected");
    label.classList.add("selected");
    explain(edge);
    label.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const label = button(`edge ${edge.kind}`, select, edgeName(edge), " ", confidence);
  label.title = "Show the evidence";
  return label;
}

function centre(box: HTMLElement, { x, y }: Point): void {
  Object.assign(box.style, { left: `${x}px`, top: `${y}px` });
}

/** A curve that bends at each inner point, and a head along its last stretch. */
function arrow(points: Point[], kind: string): SVGElement {
  const [start = { x: 0, y: 0 }, ...rest] = points;
  const end = rest.at(-1) ?? start;
  const before = points.at(-2) ?? start;
  const bends = rest.slice(0, -1).map((point, index) => {
    const next = rest[index + 1] ?? end;
    return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
  });
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  const group = svg("g", { class: kind });
  group.append(
    svg("path", { d: `M${start.x},${start.y} ${bends.join(" ")} L${end.x},${end.y}` }),
    svg("polygon", { points: "0,0 -7,-3.5 -7,3.5", transform: `translate(${end.x},${end.y}) rotate(${degrees})` }),
  );
  return group;
}

function svg(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  return made;
}
