/** Text from a workspace, kept as text wherever VS Code would read more into it. */

const ZERO_WIDTH_SPACE = "\u200b";

/** Notifications turn `[a](command:b)` into a link. */
export function asMessage(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** Quick picks turn `$(name)` into an icon. */
export function asLabel(text: string): string {
  return text.replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
