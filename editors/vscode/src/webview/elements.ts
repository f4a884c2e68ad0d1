/** The page is built from elements and text nodes only, so nothing from a workspace is ever read as HTML. */

import type { Location } from "vscode-languageclient";
import type { Edge, GraphNode } from "../protocol.ts";
import { handlerName, wordsOf } from "../text.ts";
import type { Page } from "./page.ts";

declare function acquireVsCodeApi(): { postMessage(message: "ready" | Location): void };

export const editor = acquireVsCodeApi();

const DOUBTFUL_BELOW = 0.85;
const VERBS: Record<string, string> = {
  call: "calls",
  dispatch: "dispatches to",
  inject: "depends on",
  event: "signals",
  "maps-to": "maps to",
};

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, press: () => void, ...children: (Node | string)[]): HTMLElement {
  const made = element("button", className, ...children);
  made.addEventListener("click", press);
  return made;
}

export function shortPlace({ uri, range }: Location): string {
  return `${decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1))}:${range.start.line + 1}`;
}

export function openButton(className: string, location: Location, ...children: (Node | string)[]): HTMLElement {
  return button(className, () => editor.postMessage(location), ...children);
}

export function nodeName(node: GraphNode): string {
  return handlerName(node);
}

/** In a narrow pane a name is broken between its words. */
export function breakable(name: string): (Node | string)[] {
  return wordsOf(name).flatMap((word, index) => (index ? [document.createElement("wbr"), word] : [word]));
}

export function nodeBox(node: GraphNode, style = node.kind, name = nodeName(node), detail = shortPlace(node.location)) {
  const below = node.kind === "table" ? [] : [element("small", "", detail)];
  return openButton(`node ${style}`, node.location, element("strong", "", ...breakable(name)), ...below);
}

export function isRequest({ kind }: Edge): boolean {
  return kind === "http" || kind === "link";
}

/** A button for the evidence of some edges. It shows the confidence of the first. */
export function edgeLabel(page: Page, edges: Edge[], name?: string): HTMLElement {
  const [{ kind, labels, confidence }] = edges as [Edge];
  const grade = element("small", confidence < DOUBTFUL_BELOW ? "doubtful" : "", confidence.toFixed(2));
  const text = name ?? (labels.join(", ") || (VERBS[kind] ?? kind));
  const label = button(`edge ${kind}`, () => page.explain(edges), text, " ", grade);
  label.title = "Show the evidence";
  return label;
}
