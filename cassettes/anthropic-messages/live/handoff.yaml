interactions:
- request:
    body: '{"max_tokens": 100, "messages": [{"role": "user", "content": [{"type":
      "text", "text": "My invoice is wrong."}]}], "model": "SmolLM2-135M-Instruct",
      "stream": false, "system": "Hand questions about invoices to billing.", "tools":
      [{"name": "handoff", "description": "Give the conversation to another agent,
      which then answers the user. Call it alone. Targets:\n- billing: Answers questions
      about invoices.", "input_schema": {"type": "object", "properties": {"target":
      {"type": "string", "enum": ["billing"]}}, "required": ["target"], "additionalProperties":
      false}}], "tool_choice": {"type": "any", "disable_parallel_tool_use": true}}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: '{"id":"chatcmpl-qHkoaAw4YCqp6mmZljT6A7kfag89Icb8","type":"message","role":"assistant","content":[{"type":"tool_use","id":"t13b3Lkw4gRMaziMZaqgbljedyfTZiBx","name":"handoff","input":{"target":"billing"}}],"model":"smol.gguf","stop_reason":"tool_use","stop_sequence":null,"usage":{"cache_read_input_tokens":23,"input_tokens":265,"output_tokens":33}}'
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
      "text": "My invoice is wrong."}]}, {"role": "assistant", "content": [{"type":
      "tool_use", "id": "t13b3Lkw4gRMaziMZaqgbljedyfTZiBx", "name": "handoff", "input":
      {"target": "billing"}}]}, {"role": "user", "content": [{"type": "tool_result",
      "tool_use_id": "t13b3Lkw4gRMaziMZaqgbljedyfTZiBx", "content": "Handed off to
      billing.", "is_error": false}]}], "model": "SmolLM2-135M-Instruct", "stream":
      false, "system": "Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: '{"id":"chatcmpl-uJlZoLIdi2vh0uPizIueyCjHYrQCTd68","type":"message","role":"assistant","content":[{"type":"text","text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}],"model":"smol.gguf","stop_reason":"end_turn","stop_sequence":null,"usage":{"cache_read_input_tokens":11,"input_tokens":70,"output_tokens":19}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
