interactions:
- request:
    body: '{"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "stream": true, "messages":
      [{"role": "system", "content": "Answer in JSON."}, {"role": "user", "content":
      "What is the capital of France?"}], "max_completion_tokens": 100, "response_format":
      {"type": "json_schema", "json_schema": {"name": "output", "schema": {"type":
      "object", "properties": {"city": {"type": "string"}, "country": {"type": "string"}},
      "required": ["city", "country"], "additionalProperties": false}, "strict": true}},
      "stream_options": {"include_usage": true}, "temperature": 0}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"{"}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\n "}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" \""}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"city"}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\":"}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" \""}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\","}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\n "}}],"created":1798912014,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" \""}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"country"}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\":"}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" \""}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"France"}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\""}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"\n"}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"}"}}],"created":1798912015,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798912016,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798912016,"id":"chatcmpl-RMjLBeKi4jrCohO9lAuwG2NQ4wjvs5wp","model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":18,"prompt_tokens":25,"total_tokens":43,"prompt_tokens_details":{"cached_tokens":24}},"timings":{"cache_n":24,"prompt_n":1,"prompt_ms":93.883,"prompt_per_token_ms":93.883,"prompt_per_second":10.6515556597041,"predicted_n":18,"predicted_ms":1856.528,"predicted_per_token_ms":103.14044444444444,"predicted_per_second":9.69551765446037}}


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
