interactions:
- request:
    body: '{"model": "SmolLM2-135M-Instruct", "stream": true, "store": false, "input":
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_9YR8CvC0ut5iuZhpgxUvN76t2ZiswKYw","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_9YR8CvC0ut5iuZhpgxUvN76t2ZiswKYw","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp","name":"handoff","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"target","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"b","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"illing","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" }","item_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{
        \"target\": \"billing\" }","call_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp","name":"handoff"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_9YR8CvC0ut5iuZhpgxUvN76t2ZiswKYw","object":"response","created_at":1798886379,"status":"completed","model":"smol.gguf","output":[{"type":"function_call","status":"completed","arguments":"{
        \"target\": \"billing\" }","call_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp","name":"handoff"}],"usage":{"input_tokens":288,"output_tokens":33,"total_tokens":321,"input_tokens_details":{"cached_tokens":287}}}}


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
    body: '{"model":"SmolLM2-135M-Instruct","stream":true,"store":false,"input":[{"role":"user","content":"My
      invoice is wrong."},{"type":"function_call","call_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp","name":"handoff","arguments":"{
      \"target\": \"billing\" }"},{"type":"function_call_output","call_id":"fc_vJbP2bOZZDcZqkL3pUDIPdUPhaRPgOKp","output":"Handed
      off to billing."}],"instructions":"Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_yqjaDAAGjZRNymLTvMndVzuxg5d00JZn","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_yqjaDAAGjZRNymLTvMndVzuxg5d00JZn","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"<"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"tool"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"_"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"response"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":">"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"\n"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"Hand"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"ed"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"
        off"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"
        to"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"
        billing"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"."}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"\n"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"</"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"tool"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"_"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":"response"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","delta":">"}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_yqjaDAAGjZRNymLTvMndVzuxg5d00JZn","object":"response","created_at":1798886383,"status":"completed","model":"smol.gguf","output":[{"type":"message","status":"completed","id":"msg_QTyQdfO5UX110J4TIVtLhVgGkfOjXXCg","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"<tool_response>\nHanded
        off to billing.\n</tool_response>"}],"role":"assistant"}],"usage":{"input_tokens":81,"output_tokens":19,"total_tokens":100,"input_tokens_details":{"cached_tokens":80}}}}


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
