// Serves the gateway to swarm-tck: one JSON message to a line, on standard input and output.
import { Gateway } from "./gateway.js";
import { FEATURES } from "./request.js";

const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");
const open = new Map();
let gateway;

async function take({ type, id, ...request }) {
  if (type === "start") {
    gateway = new Gateway(request.endpoint);
    return send({ type: "ready", methods: ["complete", "stream"], features: FEATURES });
  }
  if (type === "cancel") return open.get(id)?.abort();
  open.set(id, new AbortController());
  try {
    const reply = await gateway[type](request, open.get(id).signal, (text) => send({ type: "text", id, text }));
    send({ type: "reply", id, ...reply });
  } catch (error) {
    const kind = kindOf(error);
    const transient = ["rate_limit", "server", "connection"].includes(kind);
    const retry_after = Number(error.headers?.get("retry-after")) || null;
    send({ type: "error", id, message: gateway.scrub(error.message), transient, kind, retry_after });
  } finally {
    open.delete(id);
  }
}

// Split at "\n" alone: newer versions of node:readline also split at U+2028, which JSON may hold.
let pending = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = chunk.split("\n");
  lines[0] = pending + lines[0];
  pending = lines.pop();
  for (const line of lines) take(JSON.parse(line));
}

// The code comes first, since a spent quota has the status of a rate limit.
function kindOf(error) {
  if (error.code === "insufficient_quota") return "quota";
  if (error.code === "context_length_exceeded") return "context_length";
  if (error.code === "invalid_prompt" || error.code === "content_policy_violation") return "content_filter";
  if (error.status === 401) return "authentication";
  if (error.status === 429) return "rate_limit";
  if (error.status) return error.status >= 500 ? "server" : "bad_request";
  // With no HTTP status, either the provider reported an error inside a stream, or the connection broke.
  return error.error ? "server" : "connection";
}
