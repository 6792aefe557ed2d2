interactions:
- request:
    body: '{"max_tokens": 40, "messages": [{"role": "user", "content": [{"type": "text",
      "text": "What is the capital of France?"}]}], "model": "SmolLM2-135M-Instruct",
      "stream": false, "system": "Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: '{"id":"chatcmpl-p0txIR2MfhHKGfYPJZuFCPpVz0M1onkC","type":"message","role":"assistant","content":[{"type":"text","text":"The
        capital of France is Paris."}],"model":"smol.gguf","stop_reason":"end_turn","stop_sequence":null,"usage":{"cache_read_input_tokens":0,"input_tokens":24,"output_tokens":8}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
