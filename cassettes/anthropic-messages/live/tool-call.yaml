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
      string: '{"id":"chatcmpl-A0PwbO1mC2IXLjl08mkDFCc6tLsrBbjk","type":"message","role":"assistant","content":[{"type":"tool_use","id":"dNjE1GJ38lyIhqeJrlgttK8cAFXECtxc","name":"get_weather","input":{"city":"Paris"}}],"model":"smol.gguf","stop_reason":"tool_use","stop_sequence":null,"usage":{"cache_read_input_tokens":3,"input_tokens":260,"output_tokens":35}}'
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
      [{"type": "tool_use", "id": "dNjE1GJ38lyIhqeJrlgttK8cAFXECtxc", "name": "get_weather",
      "input": {"city": "Paris"}}]}, {"role": "user", "content": [{"type": "tool_result",
      "tool_use_id": "dNjE1GJ38lyIhqeJrlgttK8cAFXECtxc", "content": "It is sunny in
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
      string: '{"id":"chatcmpl-EPtiHKrOFbdp4pnogdPrOUr1aVdHPO4z","type":"message","role":"assistant","content":[{"type":"text","text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}],"model":"smol.gguf","stop_reason":"end_turn","stop_sequence":null,"usage":{"cache_read_input_tokens":128,"input_tokens":77,"output_tokens":19}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
