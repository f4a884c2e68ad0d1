/** What the parts of the page share: the trace, what the reader has unfolded, and the ways to act on both. */

import type { Edge, Graph, GraphNode } from "../protocol.ts";

export interface Page {
  graph: Graph;
  nodes: Map<string, GraphNode>;
  /** Whether a fold is open. The reader's choice, once made, lasts through edits. */
  isOpen(fold: string, atFirst?: boolean): boolean;
  setOpen(fold: string, isOpen: boolean): void;
  explain(edges: Edge[]): void;
}
