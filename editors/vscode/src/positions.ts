/** Keeping a position on its text while the document is edited. */

import type { Position, Range } from "vscode-languageclient";

export function afterChange(position: Position, { range, text }: { range: Range; text: string }): Position {
  const { start, end } = range;
  if (isBefore(position, end)) {
    return position;
  }
  const lines = text.split("\n");
  const newEnd = (lines.length > 1 ? 0 : start.character) + (lines.at(-1)?.length ?? 0);
  return {
    line: position.line + lines.length - 1 - (end.line - start.line),
    character: position.line === end.line ? position.character - end.character + newEnd : position.character,
  };
}

function isBefore(one: Position, other: Position): boolean {
  return one.line < other.line || (one.line === other.line && one.character < other.character);
}
