interactions:
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"store":false,"input":[{"role":"user","content":"What
      is the capital of France?"}],"instructions":"Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: '{"completed_at":1798886346,"created_at":1798886346,"id":"resp_5SEHMOQDSehEaOLaDQmRpSnYb6gOFdeW","model":"smol.gguf","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"The
        capital of France is Paris."}],"id":"msg_NZ4Ud4Xt5k3xieH308vy4OlKvrKsvgEc","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":24,"output_tokens":8,"total_tokens":32,"input_tokens_details":{"cached_tokens":23}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
