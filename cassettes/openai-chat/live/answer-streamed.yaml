interactions:
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":true,"messages":[{"role":"system","content":"Answer
      briefly."},{"role":"user","content":"What is the capital of France?"}],"stream_options":{"include_usage":true}}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798886317,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"The"}}],"created":1798886317,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" capital"}}],"created":1798886317,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" France"}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" Paris"}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798886318,"id":"chatcmpl-mGMkEDhoJMBa2B2TUmA4nSu5HDoBE6s6","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":8,"prompt_tokens":24,"total_tokens":32,"prompt_tokens_details":{"cached_tokens":23}},"timings":{"cache_n":23,"prompt_n":1,"prompt_ms":100.295,"prompt_per_token_ms":100.295,"prompt_per_second":9.970586769031357,"predicted_n":8,"predicted_ms":695.909,"predicted_per_token_ms":86.988625,"predicted_per_second":11.49575591061475}}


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
