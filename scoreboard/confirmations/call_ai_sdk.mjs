// Makes the one call that standard input describes, with the packages of the folder that the argument names.
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

globalThis.AI_SDK_LOG_WARNINGS = false;
const { resolve } = createRequire(join(process.argv[2], "package.json"));
const load = (name) => import(pathToFileURL(resolve(name)));
const { source, factory, method, model, baseURL, apiKey, schema, ...settings } = await json(process.stdin);
const { generateText, jsonSchema, Output, tool } = await load("ai");

try {
  const { toolCalls, warnings } = await generateText({
    model: (await load(source))[factory]({ baseURL, apiKey })[method](model),
    tools: { lookup: tool({ inputSchema: jsonSchema({ type: "object", properties: {} }) }) },
    output: schema && Output.object({ schema: jsonSchema(schema) }),
    maxRetries: 0,
    ...settings,
  });
  console.log(JSON.stringify({ inputs: toolCalls.map((call) => call.input), warnings }));
} catch (error) {
  console.log(JSON.stringify({ error: error.message }));
}
