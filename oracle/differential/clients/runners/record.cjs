// Bundles a case's main file, calls each function that it exports, and prints the requests that each sent.
// A browser's transports are replaced by recorders, and Node's connections all go to a server in this process.
const http = require("node:http");
const net = require("node:net");
const path = require("node:path");

const [main, platform, ...flags] = process.argv.slice(2);
const PAGE = "http://page.localhost/";
const JSON_HEADERS = { "content-type": "application/json" };
let sent = [];

function record(method, url) {
  const { host, pathname } = new URL(url, PAGE);
  const isPage = host === new URL(PAGE).host;
  sent.push(`${method.toUpperCase()} ${isPage ? pathname : `//${host}${pathname === "/" ? "" : pathname}`}`);
}

function define(values) {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  }
}

class RecordingXhr extends EventTarget {
  upload = new EventTarget();
  open(method, url) {
    this.target = [method, url];
  }
  send() {
    record(...this.target);
    setTimeout(() => {
      const response = this.responseType === "json" ? {} : "{}";
      Object.assign(this, { readyState: 4, status: 200, statusText: "OK", response, responseText: "{}" });
      for (const type of ["readystatechange", "load", "loadend"]) {
        this[`on${type}`]?.(new Event(type));
        this.dispatchEvent(new Event(type));
      }
    });
  }
  getAllResponseHeaders = () => "content-type: application/json\r\n";
  getResponseHeader = (name) => JSON_HEADERS[name.toLowerCase()] ?? null;
  setRequestHeader() {}
  overrideMimeType() {}
  abort() {}
}

function recordingConnection(method) {
  return class extends EventTarget {
    constructor(url) {
      super();
      record(method, url);
    }
    close() {}
  };
}

function provideDocument() {
  const { window } = new (require("jsdom").JSDOM)("<body><main></main></body>", { url: PAGE, pretendToBeVisual: true });
  for (const name of Object.getOwnPropertyNames(window)) {
    if (!(name in globalThis) && !name.startsWith("_") && !name.endsWith("Storage")) define({ [name]: window[name] });
  }
}

function imitateBrowser() {
  if (flags.includes("--dom")) provideDocument();
  const NodeRequest = Request;
  class PageRequest extends NodeRequest {
    constructor(input, init) {
      super(input instanceof NodeRequest ? input : new URL(input, PAGE), init);
    }
  }
  define({
    window: globalThis,
    self: globalThis,
    location: new URL(PAGE),
    navigator: { userAgent: "", onLine: true, sendBeacon: (url) => record("POST", url) },
    addEventListener() {},
    removeEventListener() {},
    Request: PageRequest,
    XMLHttpRequest: RecordingXhr,
    EventSource: recordingConnection("GET"),
    WebSocket: Object.assign(recordingConnection("WEBSOCKET"), { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 }),
    async fetch(input, init) {
      const request = new PageRequest(input, init);
      record(request.method, request.url);
      return new Response("{}", { headers: JSON_HEADERS });
    },
  });
}

async function divertConnections() {
  const server = http.createServer((request, response) => {
    record(request.method, `http://${request.headers.host}${request.url}`);
    request.resume().on("end", () => response.writeHead(200, JSON_HEADERS).end("{}"));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const connect = net.Socket.prototype.connect;
  net.Socket.prototype.connect = function (...given) {
    const callback = given.flat().find((argument) => typeof argument === "function");
    return connect.call(this, server.address().port, "127.0.0.1", callback);
  };
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
}

async function recordProbes() {
  const outfile = path.resolve("bundle.mjs");
  const packages = platform === "node" ? "external" : "bundle";
  const tsconfigRaw = { compilerOptions: { experimentalDecorators: true, jsx: "react-jsx" } };
  require("esbuild").buildSync({ entryPoints: [main], bundle: true, format: "esm", platform, packages, outfile, tsconfigRaw });
  await divertConnections();
  if (platform === "browser") imitateBrowser();
  const results = {};
  for (const [name, probe] of Object.entries(await import(outfile))) {
    sent = [];
    await probe();
    await new Promise((settled) => setTimeout(settled, 150));
    results[name] = [...new Set(sent)].sort();
  }
  process.stdout.write(`\n${JSON.stringify(results)}\n`, () => process.exit());
}

recordProbes();
