/** Seamline's own requests. docs/protocol.md describes them. */

import type { Location, TextDocumentPositionParams } from "vscode-languageclient";

export interface Answer {
  approximate: boolean;
  caveats?: string[];
}

export interface Evidence {
  text: string;
  location: Location;
}

export interface Target {
  name: string;
  container?: string | null;
  location: Location;
  method: string;
  route: string;
  confidence: number;
}

/** How a table is used. The flags say that only a dependency, an event or task, or the ORM itself reaches it. */
export interface TableUse {
  name: string;
  access: "read" | "write" | "read-write" | "unknown";
  injected: boolean;
  deferred: boolean;
  implicit: boolean;
}

export interface Table extends TableUse {
  model: string | null;
  location: Location;
  confidence: number;
}

export interface Route {
  method: string;
  path: string;
  name: string;
  location: Location;
  container?: string | null;
  condition?: string | null;
  protocol?: string;
}

export interface Model {
  name: string;
  table: string | null;
  location: Location;
}

export interface GraphNode {
  id: string;
  kind: string;
  name: string;
  container?: string | null;
  location: Location;
  screen?: { name: string; url?: string | null } | null;
  test?: boolean;
}

export interface Edge {
  kind: string;
  source: string;
  target: string;
  confidence: number;
  evidenceClass: string;
  evidence: Evidence[];
  labels: string[];
  route?: string | null;
  routes: string[];
  triggers: Evidence[];
}

/** `handler`, `screens`, `tests` and `node` are ids of nodes. */
export interface TracedRoute {
  id: string;
  method: string;
  path: string;
  name: string;
  handler: string;
  screens: string[];
  tests: string[];
  tables: TracedTable[];
}

export interface TracedTable extends TableUse {
  node: string;
  /** How it is written, if the handler's own code only reads it. */
  indirectWrite?: "injected" | "deferred" | "implicit" | null;
}

export interface Graph extends Answer {
  nodes: GraphNode[];
  edges: Edge[];
  routes: TracedRoute[];
}

/** What the panel sends its page. While `trace` is the same, the page keeps what is unfolded. */
export interface TraceMessage {
  trace: number;
  graph: Graph;
  isOutOfDate?: boolean;
}

export interface Gap {
  code: string;
  message: string;
  location: Location | null;
}

export interface Doctor extends Answer {
  coverage: Record<"files" | "routes" | "models" | "requests" | "resolved" | "external", number>;
  gaps: Gap[];
}

export interface Rename extends Answer {
  oldName: string | null;
  newName: string;
  edits: { location: Location; role: "route" | "request" | "link" | "text" }[];
  unchanged: { location: Location; reason: string; editable: boolean }[];
  refusal: string | null;
  conflicts: Evidence[];
}

interface Handlers extends Answer {
  status: string;
  reason: string | null;
  targets: Target[];
  candidates: Target[];
}

type Nothing = Record<string, never>;

/** For each method, its parameters and its result. */
export interface Requests {
  goToHandler: [TextDocumentPositionParams, Handlers];
  findTables: [TextDocumentPositionParams, Answer & { tables: Table[] }];
  trace: [TextDocumentPositionParams & { direction: "down" | "up" }, Graph];
  callers: [TextDocumentPositionParams, Answer & { callers: { location: Location }[] }];
  curl: [TextDocumentPositionParams & { origin?: string; route?: string }, Answer & { commands: string[] }];
  traceUrl: [{ url: string }, Graph];
  routes: [Nothing, Answer & { routes: Route[] }];
  models: [Nothing, Answer & { models: Model[] }];
  traceTable: [{ name: string }, Graph];
  findRoutes: [{ query: string }, Answer & { routes: Route[]; reason: string | null }];
  evidence: [TextDocumentPositionParams, Answer & { claims: { title: string; evidence: Evidence[] }[] }];
  rename: [TextDocumentPositionParams & { newName: string }, Rename];
  doctor: [Nothing, Doctor];
  status: [Nothing, { state: "indexing" | "ready" }];
}
