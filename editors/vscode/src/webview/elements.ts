/** The page is built from elements and text nodes only, so nothing from a workspace is ever read as HTML. */

import type { Location } from "vscode-languageclient";
import type { Edge, GraphNode } from "../protocol.ts";

declare function acquireVsCodeApi(): { postMessage(message: "ready" | Location): void };

export const editor = acquireVsCodeApi();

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

export function nodeName({ container, name }: GraphNode): string {
  return container ? `${container}.${name}` : name;
}

export function edgeName({ labels, kind }: Edge): string {
  return labels.join(", ") || (VERBS[kind] ?? kind);
}
