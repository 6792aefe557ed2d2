interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": true, "messages": [{"role":
      "system", "content": "Hand questions about invoices to billing."}, {"role":
      "user", "content": "My invoice is wrong."}], "tools": [{"type": "function",
      "function": {"name": "handoff", "description": "Give the conversation to another
      agent, which then answers the user. Call it alone. Targets:\n- billing: Answers
      questions about invoices.", "parameters": {"type": "object", "properties": {"target":
      {"type": "string", "enum": ["billing"]}}, "required": ["target"], "additionalProperties":
      false}}}], "stream_options": {"include_usage": true}, "tool_choice": "required",
      "parallel_tool_calls": false}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798886338,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"09SUSmndVtF7RXP47JD4SW5c3b1Zc6hx","type":"function","function":{"name":"handoff","arguments":"{"}}]}}],"created":1798886339,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798886340,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"target"}}]}}],"created":1798886340,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798886340,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798886340,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"b"}}]}}],"created":1798886340,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"illing"}}]}}],"created":1798886341,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798886341,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        }"}}]}}],"created":1798886341,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798886342,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798886342,"id":"chatcmpl-OZxLWVGhGXge3O7pUp7U4nSy2NwMf4bR","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":33,"prompt_tokens":288,"total_tokens":321,"prompt_tokens_details":{"cached_tokens":287}},"timings":{"cache_n":287,"prompt_n":1,"prompt_ms":119.847,"prompt_per_token_ms":119.847,"prompt_per_second":8.34397189750265,"predicted_n":33,"predicted_ms":3893.279,"predicted_per_token_ms":117.97815151515151,"predicted_per_second":8.476145685937228}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":true,"messages":[{"role":"system","content":"Answer
      briefly."},{"role":"user","content":"My invoice is wrong."},{"role":"assistant","content":null,"tool_calls":[{"id":"09SUSmndVtF7RXP47JD4SW5c3b1Zc6hx","type":"function","function":{"name":"handoff","arguments":"{
      \"target\": \"billing\" }"}}]},{"role":"tool","tool_call_id":"09SUSmndVtF7RXP47JD4SW5c3b1Zc6hx","content":"Handed
      off to billing."}],"stream_options":{"include_usage":true}}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"<"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"tool"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"_"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"response"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":">"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\n"}}],"created":1798886342,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Hand"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ed"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" off"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" to"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" billing"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\n"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"</"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"tool"}}],"created":1798886343,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"_"}}],"created":1798886344,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"response"}}],"created":1798886344,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":">"}}],"created":1798886344,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798886344,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798886344,"id":"chatcmpl-3y3mn2CI5PEzOmRqTtdymPsc9BxXpzQb","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":19,"prompt_tokens":81,"total_tokens":100,"prompt_tokens_details":{"cached_tokens":80}},"timings":{"cache_n":80,"prompt_n":1,"prompt_ms":120.219,"prompt_per_token_ms":120.219,"prompt_per_second":8.318152704647352,"predicted_n":19,"predicted_ms":1849.886,"predicted_per_token_ms":97.36242105263157,"predicted_per_second":10.27090317997974}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
