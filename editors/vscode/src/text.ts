/** Text from a workspace, kept as text wherever VS Code or a shell would read more into it. */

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

/** For a POSIX shell. Parameters stay as `{name}`, to be filled in. */
export function curlCommand(method: string, origin: string, route: string): string {
  const url = origin.replace(/\/+$/, "") + route.replace(/\{(\w+):path\}/g, "{$1}");
  const verb = method === "HEAD" ? ["--head"] : method === "GET" || method === "*" ? [] : ["-X", method];
  const body = ["POST", "PUT", "PATCH"].includes(method) ? ["-H", "Content-Type: application/json", "-d", "{}"] : [];
  return ["curl", "--globoff", ...verb, ...body, "--url", url].map(shellWord).join(" ");
}

function shellWord(word: string): string {
  const printable = word.replace(/\p{Cc}/gu, encodeURIComponent);
  return /^[\w-]+$/.test(printable) ? printable : `'${printable.replaceAll("'", "'\\''")}'`;
}
