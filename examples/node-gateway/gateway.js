// An OpenAI Chat Completions gateway on the official SDK.
import OpenAI from "openai";
import { writeRequest } from "./request.js";

const STOPS = { length: "token_limit", content_filter: "refusal" };
const ORDINARY_ENDINGS = ["stop", "tool_calls", "function_call", "eos"];

export class Gateway {
  constructor({ base_url, api_key, model }) {
    this.client = new OpenAI({ baseURL: base_url, apiKey: api_key, maxRetries: 0 });
    this.model = model;
  }

  // A provider may echo the key that it refused.
  scrub(text) {
    return text.replaceAll(this.client.apiKey, "[key]");
  }

  async complete(request, signal) {
    const { choices, usage } = await this.#create(request, signal, {});
    const { message, finish_reason } = choices[0];
    const calls = (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function }));
    return reply(textOf(message), calls, message.refusal ? "content_filter" : finish_reason, usage);
  }

  async stream(request, signal, onText) {
    const chunks = await this.#create(request, signal, { stream: true, stream_options: { include_usage: true } });
    const calls = [];
    let text = "", refused = false, finishReason = null, usage;
    for await (const chunk of chunks) {
      usage = chunk.usage ?? usage;
      const { delta = {}, finish_reason } = chunk.choices[0] ?? {};
      finishReason = finish_reason ?? finishReason;
      refused ||= Boolean(delta.refusal);
      if (textOf(delta)) onText(textOf(delta));
      text += textOf(delta);
      for (const { index, id, function: piece } of delta.tool_calls ?? []) {
        let call = calls.findLast((each) => each.index === index && (!id || each.id === id));
        if (!call) calls.push((call = { index, id, name: piece.name, arguments: "" }));
        call.arguments += asText(piece.arguments);
      }
    }
    // The SDK ends its loop quietly when a stream is cut off.
    if (finishReason === null) throw new Error("the stream stopped before its end");
    return reply(text, calls, refused ? "content_filter" : finishReason, usage);
  }

  // The runtime cancels a call at its timeout, so the signal covers that too.
  #create(request, signal, extra) {
    return this.client.chat.completions.create({ model: this.model, ...writeRequest(request), ...extra }, { signal });
  }
}

function textOf({ content, refusal }) {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content || refusal || "";
}

function stopFor(finishReason, calls) {
  if (finishReason && !ORDINARY_ENDINGS.includes(finishReason)) return STOPS[finishReason] ?? "unknown";
  return calls.length ? "tool_calls" : "answer";
}

function reply(text, calls, finishReason, usage) {
  const asParts = calls.map((call) => ({ kind: "call", id: call.id ?? "", name: call.name, arguments: asText(call.arguments) }));
  return {
    parts: [...(text ? [{ kind: "text", text }] : []), ...asParts],
    stop: stopFor(finishReason, calls),
    usage: usage ? counts(usage) : null,
  };
}

function counts(usage) {
  return {
    input_tokens: usage.prompt_tokens,
    output_tokens: usage.completion_tokens,
    cache_read_tokens: usage.prompt_tokens_details?.cached_tokens,
    reasoning_tokens: usage.completion_tokens_details?.reasoning_tokens,
  };
}

// Some compatible vendors send the arguments as an object, where OpenAI sends their text.
function asText(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
