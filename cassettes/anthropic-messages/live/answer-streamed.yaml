interactions:
- request:
    body: '{"max_tokens": 40, "messages": [{"role": "user", "content": [{"type": "text",
      "text": "What is the capital of France?"}]}], "model": "SmolLM2-135M-Instruct",
      "stream": true, "system": "Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"chatcmpl-QlOTrdPoelZ5dMheVeivOHb5AWYprX38","type":"message","role":"assistant","content":[],"model":"smol.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":23,"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"The"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        capital"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        of"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        France"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        is"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"
        Paris"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"."}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":8}}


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
