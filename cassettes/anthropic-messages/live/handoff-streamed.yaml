interactions:
- request:
    body: '{"max_tokens": 100, "messages": [{"role": "user", "content": [{"type":
      "text", "text": "My invoice is wrong."}]}], "model": "SmolLM2-135M-Instruct",
      "stream": true, "system": "Hand questions about invoices to billing.", "tools":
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
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-co7ZUHhzSmnA9DvQsPVjG4lVLYGJuvKE","type":"message","role":"assistant","content":[],"model":"smol.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":287,"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"nmwlnvg171v9gKn9baJlEFC3yQ5rQ8jf","name":"handoff"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"
        \""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"target"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\":"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"
        \""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"b"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"illing"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"
        }"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":33}}


        event: message_stop

        data: {"type":"message_stop"}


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
    body: '{"max_tokens": 40, "messages": [{"role": "user", "content": [{"type": "text",
      "text": "My invoice is wrong."}]}, {"role": "assistant", "content": [{"type":
      "tool_use", "id": "nmwlnvg171v9gKn9baJlEFC3yQ5rQ8jf", "name": "handoff", "input":
      {"target": "billing"}}]}, {"role": "user", "content": [{"type": "tool_result",
      "tool_use_id": "nmwlnvg171v9gKn9baJlEFC3yQ5rQ8jf", "content": "Handed off to
      billing.", "is_error": false}]}], "model": "SmolLM2-135M-Instruct", "stream":
      true, "system": "Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-lcQIfuF3wArHXvHmZvof5E6yIVMYH28T","type":"message","role":"assistant","content":[],"model":"smol.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":80,"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"<"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"tool"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"_"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"response"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":">"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\n"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hand"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ed"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        off"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        to"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        billing"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\n"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"</"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"tool"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"_"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"response"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":">"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":19}}


        event: message_stop

        data: {"type":"message_stop"}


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
