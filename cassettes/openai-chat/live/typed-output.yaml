interactions:
- request:
    body: '{"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "stream": false, "messages":
      [{"role": "system", "content": "Answer in JSON."}, {"role": "user", "content":
      "What is the capital of France?"}], "max_completion_tokens": 100, "response_format":
      {"type": "json_schema", "json_schema": {"name": "output", "schema": {"type":
      "object", "properties": {"city": {"type": "string"}, "country": {"type": "string"}},
      "required": ["city", "country"], "additionalProperties": false}, "strict": true}},
      "temperature": 0}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"{\n  \"city\":
        \"Paris\",\n  \"country\": \"France\"\n}"}}],"created":1798912014,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":18,"prompt_tokens":25,"total_tokens":43,"prompt_tokens_details":{"cached_tokens":24}},"id":"chatcmpl-aN9at9o23pkKa5wMGfwLjknb9bWAYslB","timings":{"cache_n":24,"prompt_n":1,"prompt_ms":98.383,"prompt_per_token_ms":98.383,"prompt_per_second":10.16435766341746,"predicted_n":18,"predicted_ms":1334.289,"predicted_per_token_ms":74.12716666666667,"predicted_per_second":13.490330805395233}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
