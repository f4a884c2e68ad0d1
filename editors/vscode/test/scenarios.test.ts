import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Editor, PATIENCE, REPOSITORY } from "./editor.ts";

const URL_TEXT = ["web/src/api/books.ts", 15, 24] as const;
const HANDLER = ["server/bookshop/routers/books.py", 15, 5] as const;

function onCopyOf(example: string): { editor: Editor; shop: string } {
  const [editor, scratch] = [new Editor(), mkdtempSync(join(tmpdir(), "seamline-example-"))];
  const shop = join(scratch, example);
  cpSync(join(REPOSITORY, "examples", example), shop, { recursive: true });
  after(async () => {
    await editor.stop();
    rmSync(scratch, { recursive: true });
  });
  return { editor, shop };
}

describe("with the server on the PATH", () => {
  const { editor, shop } = onCopyOf("bookshop");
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
    await editor.hover.getByText(/0\.97\s\([^)]*prior/).waitFor();
    await editor.hover.getByText("main.py:5").click();
    await editor.isAt("server/bookshop/main.py", 5);
  });

  scenario("the key for Go to Handler works on a call of the project's own function", async () => {
    await editor.open("web/src/components/RemoveButton.tsx", 4, 35);
    await editor.page.keyboard.press("Control+Alt+h");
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

  scenario("the diagram runs from the component to the table, with evidence a click away", async () => {
    await editor.run("View: Close All Editors");
    await editor.open(...URL_TEXT);
    await editor.run("Seamline: Show Trace");
    await editor.trace.locator(".node.screen", { hasText: "RemoveButton" }).waitFor({ timeout: PATIENCE / 3 });
    await editor.trace.getByRole("button", { name: "Diagram" }).click();
    await editor.trace.locator(".node.table", { hasText: "books" }).waitFor();
    await editor.trace.locator(".edge", { hasText: /DELETE \/api\/books\/\{book_id\} \d/ }).click();
    await editor.trace.locator(".evidence").getByText("main.py:5").click();
    await editor.isAt("server/bookshop/main.py", 5, 14);
    await editor.trace.locator(".node", { hasText: "withdraw" }).click();
    await editor.isAt("server/bookshop/catalogue.py", 11, 5);
  });

  describe("on the pottery, which has base classes and many routes", () => {
    const START = ["web/src/api/studio.ts", 15, 39] as const;
    const VIEWS = "server/studio/views.py";

    /** Each attempt starts from the saved text. */
    const editing = (name: string, files: string[], steps: () => Promise<unknown>) =>
      scenario(name, () =>
        steps().finally(async () => {
          for (const file of files) {
            await editor.eventually(() => editor.revert(file));
          }
        }),
      );

    before(async () => {
      const pottery = join(shop, "../pottery");
      cpSync(join(REPOSITORY, "examples/pottery"), pottery, { recursive: true });
      await editor.openFolder(pottery);
      await editor.eventually(() => editor.open(...START));
      await editor.status("Seamline: Ready").waitFor({ timeout: PATIENCE });
    });

    editing("the context menu goes from unsaved Vue text", ["web/src/pages/KilnsPage.vue"], async () => {
      await editor.open("web/src/pages/KilnsPage.vue", 5, 1);
      await editor.page.keyboard.insertText("firings.start(1);\n");
      await editor.open("web/src/pages/KilnsPage.vue", 5, 11);
      await editor.page.keyboard.press("Shift+F10");
      await editor.page.getByRole("menuitem", { name: "Go to Handler" }).hover();
      await editor.page.keyboard.press("Enter");
      await editor.isAt(VIEWS, 33, 9);
    });

    scenario("a template's link leads to its view", async () => {
      await editor.open("server/studio/templates/studio/schedule.html", 2, 20);
      await editor.page.keyboard.press("Control+Alt+h");
      await editor.isAt(VIEWS, 41, 5);
    });

    scenario("Find Route prefers GET, takes words in any order, and says why it finds nothing", async () => {
      await editor.run("Seamline: Find Route");
      await editor.choice("GET /api/firings/").waitFor();
      await editor.type("http://localhost:8000/api/kilns/7/");
      await editor.focusedChoice("GET /api/kilns/{pk}/").waitFor();
      await editor.type("PUT /api/kilns/7/archive/");
      await editor.choice(/takes .*, not PUT/).waitFor();
      await editor.type("start post");
      await editor.page.keyboard.press("Enter");
      await editor.isAt(VIEWS, 33, 9);
    });

    scenario("a hover's evidence opens in full", async () => {
      await editor.open(...START);
      await editor.run("Show or Focus Hover");
      await editor.hover.getByText(/Writes:\sstudio_firing/).waitFor();
      await editor.hover.getByText("All evidence").click();
      await editor.choice("resource.ts").waitFor();
      await editor.type("firing.py:17");
      await editor.choice("firing.py:17").click();
      await editor.isAt("server/studio/firing.py", 17);
    });

    editing("a completion with a parameter makes a template literal", [START[0]], async () => {
      await editor.open("web/src/api/studio.ts", 24, 28);
      await editor.page.keyboard.press("Control+Space");
      await editor.page.locator(".suggest-widget .monaco-list-row", { hasText: "/glazes/{pk}/" }).click();
      await editor.page.locator(".view-line", { hasText: /http\.get\(`\/glazes\/\$\{pk\}\/`\)/ }).waitFor();
    });

    scenario("a table unfolds into routes and screens, and a route's row acts on that route alone", async () => {
      await editor.status("Seamline: Ready").click();
      await editor.unfold("studio_kiln");
      const archive = await editor.unfold(/POST \/api\/kilns\/\{pk\}\/archive\/.*writes · KilnViewSet\.archive/);
      await editor.row("KilnsPage").waitFor();
      await archive.hover();
      await archive.getByLabel("Copy as curl").click();
      await editor.notification(/Copied: curl .*\/api\/kilns\/.*\/archive/).waitFor();
      await editor.run("Notifications: Clear All Notifications");
      await archive.hover();
      await archive.getByLabel("Show Trace").click();
      await editor.trace.getByText("1 route · 1 table").waitFor();
    });

    editing("the trace is a summary that unfolds and follows edits", [VIEWS, START[0]], async () => {
      await editor.open(...START);
      await editor.run("Seamline: Show Trace");
      await editor.trace.locator(".node.screen", { hasText: "FiringPage" }).waitFor();
      const tables = editor.trace.locator(".node.table");
      assert.deepEqual(await tables.allTextContents(), [
        "studio_firing",
        "studio_piece",
        "studio_charge",
        "studio_kiln",
      ]);
      await editor.trace.getByText("1 through an event or task").click();
      await editor.trace.locator(".node.handler").click();
      await editor.isAt(VIEWS, 33, 9);
      await editor.open(START[0], 1, 1);
      await editor.page.keyboard.insertText("\n");
      await editor.open(VIEWS, 1, 1);
      await editor.page.keyboard.insertText("\n\n");
      await editor.trace.locator(".node.handler", { hasText: "views.py:35" }).waitFor();
      await editor.trace.locator(".node.written", { hasText: "studio_logentry" }).waitFor();
    });

    test("F2 on a route previews the edits of its clients", async () => {
      const preview = editor.page.locator(".bulk-edit-panel");
      await editor.eventually(async () => {
        await editor.open("server/config/urls.py", 6, 20);
        await editor.page.keyboard.press("F2");
        await editor.page.locator(".rename-input:focus").fill("ovens");
        await editor.page.keyboard.press("Enter");
        await preview.locator(".monaco-list-row", { hasText: /name\s=\s"kilnsovens"/ }).waitFor();
      });
      await preview.getByText("Apply", { exact: true }).click();
      await editor.eventually(async () => {
        await editor.open(START[0], 4, 1);
        await editor.page.locator(".view-line", { hasText: /name\s=\s"ovens"/ }).waitFor();
      });
    });
  });

  test("a workspace with no routes says why, under no tick", async () => {
    const empty = join(shop, "../empty");
    mkdirSync(empty);
    writeFileSync(join(empty, "notes.ts"), "export const note = 1;\n");
    await editor.openFolder(empty);
    await editor.eventually(() => editor.open("notes.ts", 1, 1));
    await editor.status("0 routes").getByText("Seamline: no routes").click({ timeout: PATIENCE });
    await editor.page.getByText(/^No routes were found\. .*server/).waitFor({ timeout: PATIENCE });
  });
});

describe("in an untrusted workspace, with no server on the PATH", () => {
  const { editor, shop } = onCopyOf("bookshop");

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

  test("when the private environment's Python is gone, installing is offered again", async () => {
    const environments = join(editor.home, "User/globalStorage/seamline.seamline/server");
    for (const name of readdirSync(environments)) {
      rmSync(join(environments, name, "bin/python"));
    }
    await editor.eventually(async () => {
      await editor.run("Seamline: Restart");
      await editor.status("Python is gone").waitFor();
      await editor.notification("Install the server again?").getByRole("button", { name: "Install" }).waitFor();
    });
  });
});
