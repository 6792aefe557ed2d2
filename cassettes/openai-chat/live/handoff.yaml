interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": false, "messages": [{"role":
      "system", "content": "Hand questions about invoices to billing."}, {"role":
      "user", "content": "My invoice is wrong."}], "tools": [{"type": "function",
      "function": {"name": "handoff", "description": "Give the conversation to another
      agent, which then answers the user. Call it alone. Targets:\n- billing: Answers
      questions about invoices.", "parameters": {"type": "object", "properties": {"target":
      {"type": "string", "enum": ["billing"]}}, "required": ["target"], "additionalProperties":
      false}}}], "tool_choice": "required", "parallel_tool_calls": false}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"handoff","arguments":"{
        \"target\": \"billing\" }"},"id":"CnhoEap1233CwdnStfE5JfHRUUUmAUWi"}]}}],"created":1798886336,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":33,"prompt_tokens":288,"total_tokens":321,"prompt_tokens_details":{"cached_tokens":287}},"id":"chatcmpl-z4Stu3xbaC4kRJzocVo9gQJBpkgDDTGc","timings":{"cache_n":287,"prompt_n":1,"prompt_ms":119.663,"prompt_per_token_ms":119.663,"prompt_per_second":8.356802019003368,"predicted_n":33,"predicted_ms":3961.321,"predicted_per_token_ms":120.0400303030303,"predicted_per_second":8.330554378198585}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":false,"messages":[{"role":"system","content":"Answer
      briefly."},{"role":"user","content":"My invoice is wrong."},{"role":"assistant","content":null,"tool_calls":[{"id":"CnhoEap1233CwdnStfE5JfHRUUUmAUWi","type":"function","function":{"name":"handoff","arguments":"{
      \"target\": \"billing\" }"}}]},{"role":"tool","tool_call_id":"CnhoEap1233CwdnStfE5JfHRUUUmAUWi","content":"Handed
      off to billing."}]}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}}],"created":1798886338,"model":"smol.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":19,"prompt_tokens":81,"total_tokens":100,"prompt_tokens_details":{"cached_tokens":80}},"id":"chatcmpl-6ptgjsntrsMRWbqbke3ICaJtprDuO62i","timings":{"cache_n":80,"prompt_n":1,"prompt_ms":104.062,"prompt_per_token_ms":104.062,"prompt_per_second":9.609655782129884,"predicted_n":19,"predicted_ms":1879.66,"predicted_per_token_ms":98.92947368421054,"predicted_per_second":10.108211059446921}}'
    headers:
      content-type:
      - application/json; charset=utf-8
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
version: 1
