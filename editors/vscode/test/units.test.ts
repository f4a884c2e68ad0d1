import assert from "node:assert/strict";
import { test } from "node:test";
import type { Route } from "../src/protocol.ts";
import { grouped } from "../src/routeGroups.ts";
import { asMessage } from "../src/text.ts";

test("source text cannot become a link in a notification", () => {
  assert.doesNotMatch(asMessage("[a](command:b)"), /\]\(/);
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
