// What the browser tests share: the programs that `cargo test` builds, a browser, and servers on free ports.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/**
 * The paths of the binary and the examples, by name.
 * Examples bring in the tests' features, so after `cargo test` this builds nothing.
 */
export function buildPrograms() {
  const options = { cwd: join(import.meta.dirname, ".."), encoding: "utf8", maxBuffer: Infinity };
  const lines = execFileSync("cargo", ["build", "--bins", "--examples", "--quiet", "--message-format=json"], options);
  const artifacts = lines.trim().split("\n").map((line) => JSON.parse(line));
  const programs = artifacts.filter(({ executable }) => executable);
  return Object.fromEntries(programs.map(({ target, executable }) => [target.name, executable]));
}

export function launchBrowser() {
  assert.ok(process.env.CHROMIUM, "CHROMIUM must be the browser's path; web/check sets it");
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `serve` until `stop` is called. */
export async function serve(program, options, { cwd, console = "127.0.0.1:0" }) {
  const addresses = ["--listen", "127.0.0.1:0", "--console", console];
  const state = mkdtempSync(join(cwd, "state-"));
  const server = spawn(program, ["serve", "--json", ...addresses, "--state", state, ...options], { cwd });
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const exited = once(server, "exit");
  const [ready] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  assert.equal(typeof ready, "string", log);
  const stop = () => {
    server.kill();
    // A test may have left it stopped.
    server.kill("SIGCONT");
    return exited;
  };
  return { address: JSON.parse(ready).console, listen: JSON.parse(ready).listen, state, process: server, stop };
}

/** Serves the npm package and the tests' pages from an origin of their own, as a developer's server would. */
export async function servePages() {
  const types = { ".html": "text/html", ".js": "text/javascript" };
  // Isolation gives a page its finest clock.
  const isolation = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const isShared = /^\/(client\/js|web\/pages)\//.test(pathname);
    const body = isShared && (await readFile(join(import.meta.dirname, "..", pathname)).catch(() => undefined));
    const type = types[extname(pathname)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type, ...isolation }).end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://localhost:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
