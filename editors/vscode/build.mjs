// Bundles the extension and its diagram, and builds the server's wheel to be carried beside them.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const shared = { bundle: true, minify: true, legalComments: "linked" };
await build({
  ...shared,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  platform: "node",
  external: ["vscode"],
});
await build({ ...shared, entryPoints: ["src/webview/main.ts"], outfile: "dist/trace.js" });
copyFileSync("../../LICENSE", "dist/LICENSE");

const wheel = ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "../.."];
execFileSync(process.env.PYTHON ?? "python3", wheel, { stdio: "inherit" });
