// Sends requests to a fixture's application, on a loopback port of its own, and prints the handler that each reached.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const [main, ...requests] = process.argv.slice(2);
let reached = null;
globalThis.hit = (name) => (reached = name);

require.extensions[".ts"] = (module, file) => {
  const compilerOptions = { module: "commonjs", target: "es2022", experimentalDecorators: true, esModuleInterop: true };
  const { outputText } = require("typescript").transpileModule(fs.readFileSync(file, "utf8"), { compilerOptions });
  module._compile(outputText, file);
};

/** The application as a listener of Node's own server. */
async function listenerOf(app) {
  if (app instanceof http.Server) return (request, response) => app.emit("request", request, response);
  if (app.getHttpAdapter) return listenerOf((await app.init()).getHttpAdapter().getInstance());
  if (app.inject) return (await app.ready()).routing;
  if (app.fetch) return require("@hono/node-server").getRequestListener(app.fetch);
  return app.callback ? app.callback() : app;
}

/** Next.js must know its own port: it would forward a rewrite to any other. */
async function nextListener(port) {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const app = require("next")({ dev: true, dir: process.cwd(), webpack: true, hostname: "localhost", port });
  await app.prepare();
  return app.getRequestHandler();
}

async function astroListener() {
  process.env.ASTRO_TELEMETRY_DISABLED = "1";
  const { dev } = await import(path.join(process.env.NODE_PATH, "astro/dist/index.js"));
  return (await dev({ root: process.cwd(), logLevel: "silent", server: { host: "127.0.0.1", port: 0 } })).handle;
}

/** For a framework whose routes are files, and which so has no `main`. */
function folderListener(port) {
  return fs.existsSync("astro.config.mjs") ? astroListener() : nextListener(port);
}

async function send(port, method, url, headers, redirects = 3) {
  const options = { method, headers, redirect: "manual" };
  const response = await fetch(`http://127.0.0.1:${port}${url}`, options);
  await response.arrayBuffer();
  const location = response.headers.get("location");
  if (location && redirects && !reached) {
    await send(port, method, new URL(location, response.url).pathname, headers, redirects - 1);
  }
}

/** Bun's own server is already listening. */
async function start() {
  const app = main && (await require(path.resolve(main)).app);
  if (process.versions.bun) return app.port;
  const server = http.createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  server.on("request", await (main ? listenerOf(app) : folderListener(port)));
  return port;
}

(async () => {
  const port = await start();
  const results = {};
  for (const request of requests) {
    const [method, url, ...headers] = request.split(" ");
    reached = null;
    await send(port, method, url, Object.fromEntries(headers.map((header) => header.split(":"))));
    results[request] = reached;
  }
  console.log(JSON.stringify(results));
  process.exit();
})();
