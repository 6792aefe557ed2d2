// Translates between the kit's messages and the AI SDK's. It checks nothing and repairs nothing.
import { readFileSync } from "node:fs";

const SETTINGS = { max_tokens: "maxOutputTokens", temperature: "temperature", top_p: "topP", stop: "stopSequences", seed: "seed" };
const MEDIA = ["image", "document", "audio", "video", "media_in_results"];
export const FEATURES = [...Object.keys(SETTINGS), ...MEDIA, "tool_choice", "output_schema"];

const STOP_WORDS = JSON.parse(readFileSync(new URL("../stops.json", import.meta.url)));
const stopOf = (word) => Object.keys(STOP_WORDS).find((stop) => STOP_WORDS[stop].includes(word?.toLowerCase().replace("-", "_")));
const KEY = "ai-sdk";

export class Bridge {
  constructor(ai, model) {
    this.ai = ai;
    this.model = model;
  }

  async complete(request, abortSignal, library) {
    const result = await this.ai.generateText({ ...this.write("generateText", request, library), abortSignal });
    return read(result.steps.at(-1), library);
  }

  async stream(request, abortSignal, library, onText) {
    const result = this.ai.streamText({ ...this.write("streamText", request, library), abortSignal, onError: () => {} });
    for await (const part of result.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta" && part.text) onText(part.text);
    }
    return read((await result.steps).at(-1), library);
  }

  write(name, { instructions, messages, tools, options = {} }, library) {
    const given = Object.entries(SETTINGS).filter(([name]) => name in options);
    const settings = Object.fromEntries(given.map(([name, own]) => [own, options[name]]));
    if (instructions) settings.system = instructions;
    if (options.tool_choice && tools.length) {
      const isNamed = !["auto", "none", "required"].includes(options.tool_choice);
      settings.toolChoice = isNamed ? { type: "tool", toolName: options.tool_choice } : options.tool_choice;
    }
    settings.messages = messages.map(writeMessage);
    library.source = sourceOf(name, this.model, settings, tools, options.output_schema);
    if (options.output_schema) {
      // Given a schema with no validator, the SDK leaves the check of the answer to its caller.
      settings.output = this.ai.Output.object({ schema: this.ai.jsonSchema(options.output_schema) });
    }
    const own = tools.map((each) => [each.name, { description: each.description, inputSchema: this.ai.jsonSchema(each.parameters) }]);
    return { ...settings, model: this.model, maxRetries: 0, ...(own.length && { tools: Object.fromEntries(own) }) };
  }
}

// The call as its user would write it, for a finding to show.
function sourceOf(name, model, settings, tools, outputSchema) {
  const json = JSON.stringify;
  const lines = Object.entries(settings).map(([key, value]) => `${key}: ${json(value)}`);
  const own = tools.map((each) => `${json(each.name)}: { description: ${json(each.description)}, inputSchema: ai.jsonSchema(${json(each.parameters)}) }`);
  if (own.length) lines.push(`tools: { ${own.join(", ")} }`);
  if (outputSchema) lines.push(`output: ai.Output.object({ schema: ai.jsonSchema(${json(outputSchema)}) })`);
  const about = `// ai is the package of that name, and model is ${json(model.modelId)} of the provider ${model.provider}.`;
  return `${about}\nai.${name}({\n${["model", ...lines].map((line) => `  ${line},\n`).join("")}})`;
}

function writeMessage(message) {
  if (message.role === "user") return { role: "user", content: message.parts?.map(writeInput) ?? message.text };
  if (message.role === "assistant") return { role: "assistant", content: message.parts.flatMap(writePart) };
  const text = { type: message.is_error ? "error-text" : "text", value: message.content };
  const output = message.parts ? { type: "content", value: message.parts.map(writeResultPart) } : text;
  return { role: "tool", content: [{ type: "tool-result", toolCallId: message.call_id, toolName: message.name, output }] };
}

function writeInput(part) {
  if (part.kind === "text") return { type: "text", text: part.text };
  return { type: "file", data: part.data, mediaType: part.media_type };
}

function writeResultPart(part) {
  if (part.kind === "text") return { type: "text", text: part.text };
  const type = part.media_type.startsWith("image/") ? "image-data" : "file-data";
  return { type, data: part.data, mediaType: part.media_type };
}

// What the SDK attached to a part goes back with it, as in the SDK's own `response.messages`.
function writePart(part) {
  const own = part.provider_data?.[KEY];
  const kept = own?.providerOptions ? { providerOptions: own.providerOptions } : {};
  if (part.kind === "call") {
    return [{ type: "tool-call", toolCallId: part.id, toolName: part.name, input: JSON.parse(part.arguments), ...kept }];
  }
  return part.kind === "text" || own ? [{ type: part.kind, text: part.text, ...kept }] : [];
}

function read(step, library) {
  const { content, finishReason, rawFinishReason, usage, warnings } = step;
  library.result = { content, finishReason, rawFinishReason, usage, warnings };
  if (finishReason === "error" && !stopOf(rawFinishReason)) throw new Error(`the reply ended with an error: ${rawFinishReason}`);
  if (finishReason === "interrupted") throw new Error("the reply was interrupted");
  const parts = content.filter((part) => !part.providerExecuted).flatMap(readPart);
  // A bad ending counts, whether the SDK or the provider names it. With no word at all, a reply passes for whole.
  let stop = [rawFinishReason, finishReason].map(stopOf).find((each) => each && each !== "answer") ?? "answer";
  if (stop === "answer" && rawFinishReason && !stopOf(rawFinishReason)) stop = "unknown";
  if (stop === "answer" && parts.some((part) => part.kind === "call")) stop = "tool_calls";
  return { parts, stop, usage: readUsage(usage) };
}

function readPart(part) {
  const provider_data = { [KEY]: { providerOptions: part.providerMetadata } };
  if (part.type === "text" || part.type === "reasoning") return [{ kind: part.type, text: part.text, provider_data }];
  if (part.type !== "tool-call") return [];
  // Arguments that the SDK could not parse stay the text that they were.
  const text = part.invalid && typeof part.input === "string" ? part.input : JSON.stringify(part.input);
  return [{ kind: "call", id: part.toolCallId ?? "", name: part.toolName ?? "", arguments: text ?? "", provider_data }];
}

function readUsage(usage) {
  if (usage.inputTokens == null && usage.outputTokens == null) return null;
  return {
    input_tokens: usage.inputTokens ?? 0,
    output_tokens: usage.outputTokens ?? 0,
    cache_read_tokens: usage.inputTokenDetails?.cacheReadTokens || null,
    cache_write_tokens: usage.inputTokenDetails?.cacheWriteTokens || null,
    reasoning_tokens: usage.outputTokenDetails?.reasoningTokens || null,
  };
}
