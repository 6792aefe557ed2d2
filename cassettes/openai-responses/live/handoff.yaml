interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": false, "store": false, "input":
      [{"role": "user", "content": "My invoice is wrong."}], "instructions": "Hand
      questions about invoices to billing.", "tools": [{"type": "function", "name":
      "handoff", "description": "Give the conversation to another agent, which then
      answers the user. Call it alone. Targets:\n- billing: Answers questions about
      invoices.", "parameters": {"type": "object", "properties": {"target": {"type":
      "string", "enum": ["billing"]}}, "required": ["target"], "additionalProperties":
      false}, "strict": false}], "tool_choice": "required", "parallel_tool_calls":
      false}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: '{"completed_at":1798886367,"created_at":1798886367,"id":"resp_HXLHJZCorw5H9J4GR7bSES2GNZ763hE6","model":"smol.gguf","object":"response","output":[{"type":"function_call","status":"completed","arguments":"{
        \"target\": \"billing\" }","call_id":"fc_6w9rscEE95bd0aQXzbZjNjLDBvWFD22h","name":"handoff"}],"status":"completed","usage":{"input_tokens":288,"output_tokens":33,"total_tokens":321,"input_tokens_details":{"cached_tokens":287}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"store":false,"input":[{"role":"user","content":"My
      invoice is wrong."},{"type":"function_call","call_id":"fc_6w9rscEE95bd0aQXzbZjNjLDBvWFD22h","name":"handoff","arguments":"{
      \"target\": \"billing\" }"},{"type":"function_call_output","call_id":"fc_6w9rscEE95bd0aQXzbZjNjLDBvWFD22h","output":"Handed
      off to billing."}],"instructions":"Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: '{"completed_at":1798886371,"created_at":1798886371,"id":"resp_OXVD5ipY1t98o9ZKEOME10RpjM5tEEwO","model":"smol.gguf","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}],"id":"msg_H6Ae7jHzBP0Ocfqf9e4ajrkLAAyNQx6Z","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":81,"output_tokens":19,"total_tokens":100,"input_tokens_details":{"cached_tokens":80}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
