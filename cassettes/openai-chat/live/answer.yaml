interactions:
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"messages":[{"role":"system","content":"Answer
      briefly."},{"role":"user","content":"What is the capital of France?"}]}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"The
        capital of France is Paris."}}],"created":1798886317,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":8,"prompt_tokens":24,"total_tokens":32,"prompt_tokens_details":{"cached_tokens":11}},"id":"chatcmpl-dgnhoDjd8ywA0l82RKItapk66prMYhXp","timings":{"cache_n":11,"prompt_n":13,"prompt_ms":950.597,"prompt_per_token_ms":73.12284615384615,"prompt_per_second":13.675616481011406,"predicted_n":8,"predicted_ms":697.664,"predicted_per_token_ms":87.208,"predicted_per_second":11.466837904779378}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
