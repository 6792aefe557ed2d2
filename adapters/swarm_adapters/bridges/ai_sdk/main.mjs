// Serves a language model of the Vercel AI SDK to swarm-tck: one JSON message to a line, on standard input and output.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Bridge, FEATURES } from "./bridge.mjs";

const [path, ...rest] = process.argv.slice(2);
const url = pathToFileURL(path);
const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");
console.log = console.info = console.error; // Standard output is for the protocol alone.
const ai = await import(pathToFileURL(createRequire(url).resolve("ai")));
const { default: build } = await import(url);
const open = new Map();
let bridge;

async function take({ type, id, ...request }) {
  if (type === "start") {
    bridge = new Bridge(ai, await build(request.endpoint, ...rest));
    const lacks = ["error-kinds", "feature-list"];
    return send({ type: "ready", methods: ["complete", "stream"], features: FEATURES, lacks, versions: versions() });
  }
  if (type === "cancel") return open.get(id)?.abort();
  open.set(id, new AbortController());
  const library = { source: "" };
  try {
    const onText = (text) => send({ type: "text", id, text });
    send({ type: "reply", id, ...(await bridge[type](request, open.get(id).signal, library, onText)), library });
  } catch (error) {
    send({ type: "error", id, message: describe(error), library });
  } finally {
    open.delete(id);
  }
}

// A finding is of use only with the versions of the SDK and of the provider packages beside it.
function versions() {
  const modules = new URL("../", pathToFileURL(createRequire(url).resolve("ai/package.json")));
  const scope = new URL("@ai-sdk/", modules);
  const names = ["ai", ...(existsSync(scope) ? readdirSync(scope) : []).map((name) => `@ai-sdk/${name}`)];
  const versionOf = (name) => JSON.parse(readFileSync(new URL(`${name}/package.json`, modules))).version;
  return { Node: process.versions.node, ...Object.fromEntries(names.map((name) => [name, versionOf(name)])) };
}

// An error from inside a stream can be the provider's own object.
function describe(error) {
  if (!(error instanceof Error)) return JSON.stringify(error) ?? "undefined";
  return `${error.name}: ${error.message || error.responseBody}` + (error.cause ? ` (${describe(error.cause)})` : "");
}

// Split at "\n" alone: newer versions of node:readline also split at U+2028, which JSON may hold.
let pending = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (pending + chunk).split("\n");
  pending = lines.pop();
  for (const line of lines) take(JSON.parse(line));
}
