interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": true, "store": false, "input":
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_8iTxr3aSw53BDGBWS9PoiSYlq1NI4DFM","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_8iTxr3aSw53BDGBWS9PoiSYlq1NI4DFM","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ","name":"get_weather","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\n  \"","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"city","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"Paris","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\n}","item_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\n  \"city\":
        \"Paris\"\n}","call_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ","name":"get_weather"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_8iTxr3aSw53BDGBWS9PoiSYlq1NI4DFM","object":"response","created_at":1798886358,"status":"completed","model":"smol.gguf","output":[{"type":"function_call","status":"completed","arguments":"{\n  \"city\":
        \"Paris\"\n}","call_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ","name":"get_weather"}],"usage":{"input_tokens":263,"output_tokens":35,"total_tokens":298,"input_tokens_details":{"cached_tokens":128}}}}


        '
    headers:
      content-type:
      - text/event-stream
      x-swarm-tck-origin:
      - live; server=llama.cpp; model=SmolLM2-135M-Instruct
    status:
      code: 200
      message: ''
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":true,"store":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"type":"function_call","call_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ","name":"get_weather","arguments":"{\n  \"city\":
      \"Paris\"\n}"},{"type":"function_call_output","call_id":"fc_fUXd5qZfM5HvU4hMw6h3SR1KXcViAZGQ","output":"It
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_9tu8ziE7gPnjZA2p2qByatjOwKT7tmBM","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_9tu8ziE7gPnjZA2p2qByatjOwKT7tmBM","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"<tool_response"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":">"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"\n"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"It"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        is"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        sunny"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        in"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        Paris"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":","}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        at"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        "}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"2"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"1"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"
        degrees"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_9tu8ziE7gPnjZA2p2qByatjOwKT7tmBM","object":"response","created_at":1798886361,"status":"completed","model":"smol.gguf","output":[{"type":"message","status":"completed","id":"msg_uat73IuPsYuagdlfj1Hm3LxmtjYupKzY","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nIt
        is sunny in Paris, at 21 degrees."}],"role":"assistant"}],"usage":{"input_tokens":205,"output_tokens":19,"total_tokens":224,"input_tokens_details":{"cached_tokens":128}}}}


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
