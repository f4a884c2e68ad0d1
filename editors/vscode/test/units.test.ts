import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import type { Route } from "../src/protocol.ts";
import { grouped } from "../src/routeGroups.ts";
import { asMessage, curlCommand } from "../src/text.ts";

test("a route's text is one word of the curl command", () => {
  const route = "/it's/$(echo x)/`echo y`/{rest:path}";
  const script = `curl() { printf '%s\\n' "$@"; }; ${curlCommand("POST", "http://shop.test/", route)}`;
  const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).trimEnd().split("\n");
  assert.deepEqual(words.slice(1, 3), ["-X", "POST"]);
  assert.equal(words.at(-1), "http://shop.test/it's/$(echo x)/`echo y`/{rest}");
});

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
