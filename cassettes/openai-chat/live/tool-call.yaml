interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": false, "messages": [{"role":
      "system", "content": "Use the tool once, then answer briefly."}, {"role": "user",
      "content": "What is the weather in Paris?"}], "tools": [{"type": "function",
      "function": {"name": "get_weather", "description": "Get the weather in a city.",
      "parameters": {"type": "object", "properties": {"city": {"type": "string", "enum":
      ["Paris"]}}, "required": ["city"]}}}], "tool_choice": "required", "parallel_tool_calls":
      false}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\n  \"city\":
        \"Paris\"\n}"},"id":"ot1aUqyagk6a9tNl9BOCpl27V7s3ExMv"}]}}],"created":1798886322,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":35,"prompt_tokens":263,"total_tokens":298,"prompt_tokens_details":{"cached_tokens":262}},"id":"chatcmpl-aPPK7q7Tl6g79J5kz53SqsemZ7Y7Sbth","timings":{"cache_n":262,"prompt_n":1,"prompt_ms":118.007,"prompt_per_token_ms":118.007,"prompt_per_second":8.47407357190675,"predicted_n":35,"predicted_ms":4067.794,"predicted_per_token_ms":116.22268571428572,"predicted_per_second":8.604172187677154}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"messages":[{"role":"system","content":"Use
      the tool once, then answer briefly."},{"role":"user","content":"What is the
      weather in Paris?"},{"role":"assistant","content":null,"tool_calls":[{"id":"ot1aUqyagk6a9tNl9BOCpl27V7s3ExMv","type":"function","function":{"name":"get_weather","arguments":"{\n  \"city\":
      \"Paris\"\n}"}}]},{"role":"tool","tool_call_id":"ot1aUqyagk6a9tNl9BOCpl27V7s3ExMv","content":"It
      is sunny in Paris, at 21 degrees."}],"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string","enum":["Paris"]}},"required":["city"]}}}]}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}}],"created":1798886324,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":19,"prompt_tokens":205,"total_tokens":224,"prompt_tokens_details":{"cached_tokens":204}},"id":"chatcmpl-mUNb4LOH4SjoBWRFCbmT95YjW1oaq3BX","timings":{"cache_n":204,"prompt_n":1,"prompt_ms":116.819,"prompt_per_token_ms":116.819,"prompt_per_second":8.56025132897902,"predicted_n":19,"predicted_ms":2041.394,"predicted_per_token_ms":107.44178947368421,"predicted_per_second":9.307365457133704}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
