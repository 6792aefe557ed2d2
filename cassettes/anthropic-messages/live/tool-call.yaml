interactions:
- request:
    body: '{"max_tokens": 100, "messages": [{"role": "user", "content": [{"type":
      "text", "text": "What is the weather in Paris?"}]}], "model": "SmolLM2-135M-Instruct",
      "stream": false, "system": "Use the tool once, then answer briefly.", "tools":
      [{"name": "get_weather", "description": "Get the weather in a city.", "input_schema":
      {"type": "object", "properties": {"city": {"type": "string", "enum": ["Paris"]}},
      "required": ["city"]}}], "tool_choice": {"type": "any", "disable_parallel_tool_use":
      true}}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: '{"id":"chatcmpl-EBc2VZMtJwmIklcbaNdRFpKPk2ZGQoaA","type":"message","role":"assistant","content":[{"type":"tool_use","id":"GSStvKrSC89MadoTH6fvpox2k9suh7pS","name":"get_weather","input":{"city":"Paris"}}],"model":"smol.gguf","stop_reason":"tool_use","stop_sequence":null,"usage":{"cache_read_input_tokens":262,"input_tokens":1,"output_tokens":35}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"max_tokens": 40, "messages": [{"role": "user", "content": [{"type": "text",
      "text": "What is the weather in Paris?"}]}, {"role": "assistant", "content":
      [{"type": "tool_use", "id": "GSStvKrSC89MadoTH6fvpox2k9suh7pS", "name": "get_weather",
      "input": {"city": "Paris"}}]}, {"role": "user", "content": [{"type": "tool_result",
      "tool_use_id": "GSStvKrSC89MadoTH6fvpox2k9suh7pS", "content": "It is sunny in
      Paris, at 21 degrees.", "is_error": false}]}], "model": "SmolLM2-135M-Instruct",
      "stream": false, "system": "Use the tool once, then answer briefly.", "tools":
      [{"name": "get_weather", "description": "Get the weather in a city.", "input_schema":
      {"type": "object", "properties": {"city": {"type": "string", "enum": ["Paris"]}},
      "required": ["city"]}}]}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: '{"id":"chatcmpl-8HBVPpkktZb9b8ATAjbi2ljqHULhw2El","type":"message","role":"assistant","content":[{"type":"text","text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}],"model":"smol.gguf","stop_reason":"end_turn","stop_sequence":null,"usage":{"cache_read_input_tokens":204,"input_tokens":1,"output_tokens":19}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
