/** Parts of a trace, for when the whole is too much to read. */

import type { Edge } from "../protocol.ts";

/** Those that are reached without passing through a dependency. */
export function ownEdges(edges: Edge[]): Edge[] {
  const targets = new Set(edges.map((edge) => edge.target));
  const tops = edges.map((edge) => edge.source).filter((source) => !targets.has(source));
  return reached(
    edges.filter((edge) => edge.kind !== "inject"),
    tops,
    "source",
    "target",
  );
}

/** Those on the paths that lead to a node, and on from it. */
export function through(edges: Edge[], node: string): Edge[] {
  return [...new Set([...reached(edges, [node], "target", "source"), ...reached(edges, [node], "source", "target")])];
}

function reached(edges: Edge[], starts: string[], from: "source" | "target", to: "source" | "target"): Edge[] {
  const nodes = new Set(starts);
  for (const node of nodes) {
    for (const edge of edges.filter((one) => one[from] === node)) {
      nodes.add(edge[to]);
    }
  }
  return edges.filter((edge) => nodes.has(edge[from]));
}
