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
  location: Location;
  method: string;
  route: string;
  confidence: number;
}

export interface Table {
  name: string;
  access: "read" | "write" | "read-write" | "unknown";
  model: string | null;
  location: Location;
  confidence: number;
  injected: boolean;
}

export interface Route {
  method: string;
  path: string;
  name: string;
  location: Location;
  condition?: string | null;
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
}

export interface Edge {
  kind: string;
  source: string;
  target: string;
  confidence: number;
  evidenceClass: string;
  evidence: Evidence[];
  labels: string[];
}

export interface Graph extends Answer {
  nodes: GraphNode[];
  edges: Edge[];
}

export interface Status {
  state: "indexing" | "ready";
  files: number;
  skipped: { uri: string; reason: string }[];
  requests: Record<string, number>;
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
  curl: [TextDocumentPositionParams & { origin?: string }, Answer & { commands: string[] }];
  traceUrl: [{ url: string }, Graph];
  routes: [Nothing, Answer & { routes: Route[] }];
  models: [Nothing, Answer & { models: Model[] }];
  status: [Nothing, Status];
}
