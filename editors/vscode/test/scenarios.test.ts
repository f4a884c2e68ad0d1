import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Editor, PATIENCE, REPOSITORY } from "./editor.ts";

const URL_TEXT = ["web/src/api/books.ts", 15, 24] as const;
const HANDLER = ["server/bookshop/routers/books.py", 15, 5] as const;

function onBookshop(): { editor: Editor; shop: string } {
  const [editor, shop] = [new Editor(), mkdtempSync(join(tmpdir(), "bookshop-"))];
  cpSync(join(REPOSITORY, "examples/bookshop"), shop, { recursive: true });
  after(async () => {
    await editor.stop();
    rmSync(shop, { recursive: true });
  });
  return { editor, shop };
}

describe("with the server on the PATH", () => {
  const { editor, shop } = onBookshop();
  const scenario = (name: string, steps: () => Promise<unknown>) => test(name, () => editor.eventually(steps));

  before(async () => {
    await editor.start(shop);
    await editor.eventually(() => editor.open(...URL_TEXT));
    await editor.status("Seamline: Ready").waitFor({ timeout: PATIENCE });
  });

  scenario("definition crosses the boundary", async () => {
    await editor.open(...URL_TEXT);
    await editor.page.keyboard.press("F12");
    await editor.isAt(...HANDLER);
  });

  scenario("the hover gives confidence and evidence", async () => {
    await editor.open(...URL_TEXT);
    await editor.run("Show or Focus Hover");
    await editor.hover.getByText(/0\.99\s\(measured\)/).waitFor();
    await editor.hover.getByText("main.py:5").click();
    await editor.isAt("server/bookshop/main.py", 5);
  });

  scenario("Go to Handler works on a call of the project's own function", async () => {
    await editor.open("web/src/components/RemoveButton.tsx", 4, 35);
    await editor.run("Seamline: Go to Handler");
    await editor.isAt(...HANDLER);
  });

  scenario("Find Tables lists reads and writes", async () => {
    await editor.open(...URL_TEXT);
    await editor.run("Seamline: Find Tables");
    await editor.choice(/accounts.*reads Account.*through a dependency/).waitFor();
    await editor.choice(/books.*writes Book/).click();
    await editor.isAt("server/bookshop/models.py", 9, 7);
  });

  scenario("Find Route takes a pasted URL", async () => {
    await editor.run("Seamline: Find Route");
    await editor.choice("POST /api/orders").waitFor();
    await editor.type("DELETE https://shop.test/api/books/42?x=1");
    await editor.choice("DELETE /api/books/{book_id}").click();
    await editor.isAt(...HANDLER);
  });

  scenario("Copy as curl works in a handler", async () => {
    await editor.open(...HANDLER);
    await editor.run("Seamline: Copy as curl");
    await editor.notification("Copied").waitFor();
    const copied = await editor.page.evaluate(() => navigator.clipboard.readText());
    assert.match(copied, /^curl .*DELETE .*http:\/\/localhost:8000\/api\/books\//);
    await editor.run("Notifications: Clear All Notifications");
  });

  scenario("the code lenses on a handler lead to its tables and its callers", async () => {
    await editor.open(...HANDLER);
    await editor.page.locator(".codelens-decoration a", { hasText: /writes\sbooks/ }).click();
    await editor.choice(/books.*writes Book/).waitFor();
    await editor.page.keyboard.press("Escape");
    await editor.page
      .locator(".codelens-decoration", { hasText: "DELETE" })
      .getByText(/1\scaller/)
      .click();
    await editor.page.locator(".peekview-title", { hasText: "books.ts" }).waitFor();
    await editor.page.keyboard.press("Escape");
  });

  scenario("the side bar lists routes and tables", async () => {
    await editor.status("Seamline: Ready").click();
    await editor.page.getByRole("treeitem", { name: /POST \/api\/orders/ }).click();
    await editor.isAt("server/bookshop/routers/orders.py", 12, 5);
    await editor.page.locator(".custom-view-tree-node-item", { hasText: "accounts" }).click();
    await editor.isAt("server/bookshop/models.py", 17, 7);
  });

  test("an unsaved edit of the route raises a diagnostic, and undo clears it", async () => {
    await editor.eventually(() => editor.open(...URL_TEXT));
    await editor.eventually(() => editor.run("View: Keep Editor"));
    await editor.eventually(() => editor.run("View: Focus Problems"));
    await editor.eventually(() => editor.open(HANDLER[0], 14, 27));
    await editor.page.keyboard.insertText("/cover");
    const problem = editor.page.locator(".markers-panel .monaco-list-row", { hasText: "no-route" });
    await problem.waitFor({ timeout: PATIENCE });
    await editor.page.locator(".tab.dirty", { hasText: "books.py" }).waitFor();
    await editor.eventually(async () => {
      await editor.page.keyboard.press("Control+z");
      await editor.page.locator(".tab.dirty").waitFor({ state: "detached" });
    });
    await problem.waitFor({ state: "detached", timeout: PATIENCE });
    await editor.eventually(() => editor.run("View: Toggle Panel Visibility"));
  });

  scenario("Restart brings the server back", async () => {
    await editor.run("Seamline: Restart");
    await editor.open(...URL_TEXT);
    await editor.run("Seamline: Go to Handler");
    await editor.isAt(...HANDLER);
  });

  scenario("the trace runs from the component to the table, with evidence a click away", async () => {
    await editor.run("View: Close All Editors");
    await editor.open(...URL_TEXT);
    await editor.run("Seamline: Show Trace");
    await editor.trace.locator(".node", { hasText: "RemoveButton" }).waitFor({ timeout: PATIENCE / 3 });
    await editor.trace.locator(".node.table", { hasText: "books" }).waitFor();
    await editor.trace.locator(".edge", { hasText: "DELETE /api/books/{book_id} 0.99" }).click();
    await editor.trace.locator(".evidence").getByText("main.py:5").click();
    await editor.isAt("server/bookshop/main.py", 5, 14);
    await editor.trace.locator(".node", { hasText: "withdraw" }).click();
    await editor.isAt("server/bookshop/catalogue.py", 11, 5);
  });

  scenario("a table's trace can be narrowed to one route", async () => {
    await editor.run("View: Close All Editors");
    await editor.open("server/bookshop/models.py", 9, 7);
    await editor.run("Seamline: Show Trace");
    const removal = editor.trace.locator(".node", { hasText: "remove_book" });
    await removal.waitFor({ timeout: PATIENCE / 3 });
    await editor.trace.getByLabel("Route").selectOption({ label: "POST /api/orders" });
    await removal.waitFor({ state: "detached" });
    await editor.trace.locator(".node", { hasText: "placeOrder" }).waitFor();
  });
});

describe("in an untrusted workspace, with no server on the PATH", () => {
  const { editor, shop } = onBookshop();

  test("the workspace cannot choose the executable, and the carried wheel is installed", async () => {
    const [chosen, ran] = [join(shop, "own-server"), join(shop, "ran")];
    writeFileSync(chosen, `#!/bin/sh\ntouch '${ran}'\n`, { mode: 0o755 });
    mkdirSync(join(shop, ".vscode"));
    writeFileSync(join(shop, ".vscode/settings.json"), JSON.stringify({ "seamline.server.path": chosen }));
    const folders = (process.env.PATH ?? "").split(":").filter((folder) => !existsSync(join(folder, "seamline-lsp")));
    await editor.start(shop, { untrusted: true, path: folders.join(":") });
    await editor.eventually(() => editor.open(...URL_TEXT));
    await editor.status("Seamline: The server is not installed").waitFor({ timeout: PATIENCE });
    await editor.eventually(async () => {
      await editor.run("Notifications: Show Notifications");
      await editor.notification("not installed").getByRole("button", { name: "Install" }).click();
    });
    await editor.status("Seamline: Ready").waitFor({ timeout: 2 * PATIENCE });
    await editor.eventually(async () => {
      await editor.open(...URL_TEXT);
      await editor.page.keyboard.press("F12");
      await editor.isAt(...HANDLER);
    });
    assert.equal(existsSync(ran), false);
  });
});
