import assert from "node:assert/strict";
import { test } from "node:test";
import { tableUses, writes } from "../src/graphs.ts";
import { afterChange } from "../src/positions.ts";
import type { Route, TracedRoute } from "../src/protocol.ts";
import { grouped } from "../src/routeGroups.ts";
import { asLinkArguments, asMessage, remark, wordsOf } from "../src/text.ts";

test("source text cannot become a link in a notification", () => {
  assert.doesNotMatch(asMessage("[a](command:b)"), /\]\(/);
});

test("a file's name cannot end a command's link", () => {
  assert.doesNotMatch(asLinkArguments(["app/(shop)/a b.ts"]), /[() ]/);
});

test("a position stays on its text through edits", () => {
  const at = (line: number, character: number) => ({ line, character });
  const moved = (start = at(0, 0), end = start, text = "") => afterChange(at(2, 10), { range: { start, end }, text });
  assert.deepEqual(moved(at(0, 0), at(0, 0), "a\nb\n"), at(4, 10));
  assert.deepEqual(moved(at(2, 2), at(2, 5), "x"), at(2, 8));
  assert.deepEqual(moved(at(1, 7), at(2, 4)), at(1, 13));
  assert.deepEqual(moved(at(2, 4), at(2, 4), "\n  "), at(3, 8));
  assert.deepEqual(moved(at(2, 11), at(5, 0)), at(2, 10));
});

test("many routes are filed under their shared prefixes", () => {
  const below = (name: string) => Array.from({ length: 8 }, (_, number) => `/api/v1/${name}/${number}`);
  const paths = ["/health", "/api/v1/books", ...below("books"), ...below("orders")];
  const top = grouped(paths.map((path) => ({ path }) as Route));
  assert.deepEqual(top.routes, [{ path: "/health" }]);
  const folders = top.groups.map((api) => [api.prefix, api.groups.map((inner) => [inner.prefix, inner.size])]);
  assert.deepEqual(folders, [
    [
      "/api/v1",
      [
        ["/api/v1/books", 9],
        ["/api/v1/orders", 8],
      ],
    ],
  ]);
});

test("a name breaks between its words", () => {
  assert.deepEqual(wordsOf("KilnViewSet._load_all"), ["Kiln", "View", "Set.", "_load_", "all"]);
});

test("a table that only an event or a dependency writes is read by the handler itself", () => {
  const table = { node: "t", name: "kiln", access: "read-write", injected: false, deferred: false, implicit: false };
  const route = (indirectWrite: string) => ({ tables: [{ ...table, indirectWrite }] }) as TracedRoute;
  assert.deepEqual(
    tableUses(route("deferred")).map((use) => [use.access, remark(use)]),
    [
      ["read", ""],
      ["write", "through an event or task"],
    ],
  );
  assert.deepEqual([writes(route("deferred")), writes(route("injected"))], [true, false]);
});
