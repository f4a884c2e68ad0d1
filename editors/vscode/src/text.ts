/** Text from a workspace, kept as text wherever VS Code would read more into it. */

import type { Route, TableUse } from "./protocol.ts";

export const ACCESS = { read: "reads", write: "writes", "read-write": "reads and writes", unknown: "uses" };
const ZERO_WIDTH_SPACE = "\u200b";

/** Notifications turn `[a](command:b)` into a link. */
export function asMessage(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** Quick picks turn `$(name)` into an icon. */
export function asLabel(text: string): string {
  return text.replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`);
}

/** For a `command:` link in Markdown, which a bracket would end. */
export function asLinkArguments(values: unknown[]): string {
  return encodeURIComponent(JSON.stringify(values)).replaceAll("(", "%28").replaceAll(")", "%29");
}

export function handlerName({ container, name }: Pick<Route, "container" | "name">): string {
  return container && container !== name ? `${container}.${name}` : name;
}

export function wordsOf(name: string): string[] {
  return name.split(/(?<=[^._][._])|(?<=[a-z])(?=[A-Z])/);
}

/** How a table is reached, where that is not directly. */
export function remark({ injected, deferred, implicit }: TableUse): string {
  return injected ? "through a dependency" : deferred ? "through an event or task" : implicit ? "added by the ORM" : "";
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
