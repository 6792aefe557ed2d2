interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": false, "store": false, "input":
      [{"role": "user", "content": "What is the weather in Paris?"}], "instructions":
      "Use the tool once, then answer briefly.", "tools": [{"type": "function", "name":
      "get_weather", "description": "Get the weather in a city.", "parameters": {"type":
      "object", "properties": {"city": {"type": "string", "enum": ["Paris"]}}, "required":
      ["city"]}, "strict": false}], "tool_choice": "required", "parallel_tool_calls":
      false}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: '{"completed_at":1798886351,"created_at":1798886351,"id":"resp_33kupTtUW8LmujPuWr4Wqh3MtSniTuBX","model":"smol.gguf","object":"response","output":[{"type":"function_call","status":"completed","arguments":"{\n  \"city\":
        \"Paris\"\n}","call_id":"fc_nm0MPcR9hcMjCQxste9klpDQbLaKF1EE","name":"get_weather"}],"status":"completed","usage":{"input_tokens":263,"output_tokens":35,"total_tokens":298,"input_tokens_details":{"cached_tokens":262}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"store":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"type":"function_call","call_id":"fc_nm0MPcR9hcMjCQxste9klpDQbLaKF1EE","name":"get_weather","arguments":"{\n  \"city\":
      \"Paris\"\n}"},{"type":"function_call_output","call_id":"fc_nm0MPcR9hcMjCQxste9klpDQbLaKF1EE","output":"It
      is sunny in Paris, at 21 degrees."}],"instructions":"Use the tool once, then
      answer briefly.","tools":[{"type":"function","name":"get_weather","description":"Get
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string","enum":["Paris"]}},"required":["city"]},"strict":false}]}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: '{"completed_at":1798886353,"created_at":1798886353,"id":"resp_CFPcxZcNHm6nh5kYSkDH3MvKTSUmiPpI","model":"smol.gguf","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}],"id":"msg_vbUmEzEJxi73fQwMqnCdKxU2ML9fVnZp","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":205,"output_tokens":19,"total_tokens":224,"input_tokens_details":{"cached_tokens":204}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
