// Writes the body of a Chat Completions request.
import { createHash } from "node:crypto";

export const FEATURES = [
  "max_tokens", "temperature", "top_p", "stop", "seed", "tool_choice", "parallel_tool_calls", "output_schema",
  "reasoning", "cache", "image", "document", "audio", "media_url", "media_in_results",
];
const IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const AUDIO_FORMATS = { "audio/wav": "wav", "audio/mpeg": "mp3" };

// What OpenAI can't take is an error before any request.
export class Refused extends Error {
  status = 400;
}

export function writeRequest({ instructions, messages, tools, options = {} }) {
  const system = instructions ? [{ role: "system", content: instructions }] : [];
  const body = { messages: [...system, ...withMediaAfterResults(messages).map(writeMessage)], ...settings(options) };
  if (tools.length) {
    const choice = options.tool_choice;
    const isMode = [undefined, "auto", "none", "required"].includes(choice);
    body.tools = tools.map((tool) => ({ type: "function", function: tool }));
    body.tool_choice = isMode ? choice : { type: "function", function: { name: choice } };
    body.parallel_tool_calls = options.parallel_tool_calls;
  }
  return body;
}

// JSON leaves out what is undefined. OpenAI caches unasked, so `cache` needs nothing.
function settings({ max_tokens, temperature, top_p, stop, seed, reasoning, output_schema: schema }) {
  if (temperature > 2) throw new Refused("OpenAI takes no temperature above 2");
  if (stop?.length > 4) throw new Refused("OpenAI takes at most four stop strings");
  if (typeof reasoning === "number") throw new Refused("OpenAI takes an effort for reasoning, and no budget");
  return {
    max_completion_tokens: max_tokens, temperature, top_p, seed, reasoning_effort: reasoning,
    stop: stop?.length ? stop : undefined,
    response_format: schema && { type: "json_schema", json_schema: { name: "output", schema } },
  };
}

// A tool's message takes only text, so its media follow the last result of the batch.
function withMediaAfterResults(messages) {
  const written = [];
  let moved = [];
  for (const [at, message] of messages.entries()) {
    written.push(message);
    if (message.role !== "tool") continue;
    moved.push(...(message.parts ?? []).filter((part) => part.kind === "media"));
    if (moved.length && messages[at + 1]?.role !== "tool") {
      written.push({ role: "user", parts: [{ kind: "text", text: "The tools returned these files:" }, ...moved] });
      moved = [];
    }
  }
  return written;
}

function writeMessage(message) {
  if (message.role === "user") return { role: "user", content: message.parts?.map(writePart) ?? message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: legal(message.call_id), content: message.content };
  const parts = (kind) => message.parts.filter((part) => part.kind === kind);
  const calls = parts("call").map(({ id, name, arguments: text }) => (
    { id: legal(id), type: "function", function: { name, arguments: text } }
  ));
  const content = parts("text").map((part) => part.text).join("") || null;
  return { role: "assistant", content, ...(calls.length && { tool_calls: calls }) };
}

function writePart({ kind, text, media_type: type, data, url }) {
  if (kind === "text") return { type: "text", text };
  const inline = `data:${type};base64,${data}`;
  if (IMAGES.includes(type)) return { type: "image_url", image_url: { url: url ?? inline } };
  if (url) throw new Refused(`OpenAI can't fetch ${type} from a URL`);
  if (type === "application/pdf") return { type: "file", file: { file_data: inline, filename: "document.pdf" } };
  if (AUDIO_FORMATS[type]) return { type: "input_audio", input_audio: { data, format: AUDIO_FORMATS[type] } };
  throw new Refused(`OpenAI can't take ${type}`);
}

// A history from another provider may have ids that this one refuses.
const legal = (id) => (/^[\w-]{1,40}$/.test(id) ? id : createHash("sha1").update(id).digest("hex"));
