/** Boxes and labels are buttons, laid out by dagre over an SVG of arrows. */

import { Graph as Layout, layout } from "@dagrejs/dagre";
import { edgeKey } from "../graphs.ts";
import type { Edge } from "../protocol.ts";
import { edgeLabel, nodeBox } from "./elements.ts";
import type { Page } from "./page.ts";

interface Point {
  x: number;
  y: number;
}

const MARGIN = 16;

/** `canvas` must be in the document, since the boxes are measured there. `room` is the width that can be read. */
export function drawDiagram(page: Page, canvas: HTMLElement, edges: Edge[], room: number) {
  const handlers = new Set(page.graph.routes.map((route) => route.handler));
  const joined = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  const nodes = page.graph.nodes.filter((node) => joined.has(node.id));
  const boxes = nodes.map((node) => ({ node, box: nodeBox(node, handlers.has(node.id) ? "handler" : node.kind) }));
  const labels = edges.map((edge) => ({ edge, label: edgeLabel(page, [edge]) }));
  const arrows = svg("svg", {});
  canvas.replaceChildren(arrows, ...boxes.map(({ box }) => box), ...labels.map(({ label }) => label));

  const size = (of: HTMLElement) => ({ width: of.offsetWidth, height: of.offsetHeight });
  const laidOut = (rankdir: "TB" | "LR") => {
    const plan = new Layout({ multigraph: true });
    plan.setGraph({ rankdir, nodesep: 20, ranksep: 26, edgesep: 14, marginx: MARGIN, marginy: MARGIN });
    for (const { node, box } of boxes) {
      plan.setNode(node.id, size(box));
    }
    for (const { edge, label } of labels) {
      plan.setEdge(edge.source, edge.target, { ...size(label), labelpos: "c" }, edgeKey(edge));
    }
    layout(plan);
    return plan;
  };
  // Boxes are wide and low, so a function with many callees takes less room on its side.
  const downward = laidOut("TB");
  const sideways = (downward.graph().width ?? 0) > room ? laidOut("LR") : downward;
  const plan = (sideways.graph().width ?? 0) < (downward.graph().width ?? 0) ? sideways : downward;

  for (const { node, box } of boxes) {
    centre(box, plan.node(node.id));
  }
  for (const { edge, label } of labels) {
    const placed = plan.edge(edge.source, edge.target, edgeKey(edge));
    centre(label, placed);
    arrows.append(arrow(placed.points, edge.kind));
  }
  const { width = 0, height = 0 } = plan.graph();
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  return { width, height };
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
