interactions:
- request:
    body: '{"model":"SmolLM2-135M-Instruct","stream":true,"store":false,"input":[{"role":"user","content":"What
      is the capital of France?"}],"instructions":"Answer briefly."}'
    headers:
      content-type:
      - application/json
    method: POST
    uri: http://localhost/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_ykkgH7ehFjtzgAOTskVDeoXesSXFIsAj","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_ykkgH7ehFjtzgAOTskVDeoXesSXFIsAj","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"The"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"
        capital"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"
        of"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"
        France"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"
        is"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"
        Paris"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","text":"The
        capital of France is Paris."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"The
        capital of France is Paris."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"The
        capital of France is Paris."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_ykkgH7ehFjtzgAOTskVDeoXesSXFIsAj","object":"response","created_at":1798886347,"status":"completed","model":"smol.gguf","output":[{"type":"message","status":"completed","id":"msg_wn3p9YpxtJP9cs634jjdXpG69B7ZO90z","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"The
        capital of France is Paris."}],"role":"assistant"}],"usage":{"input_tokens":24,"output_tokens":8,"total_tokens":32,"input_tokens_details":{"cached_tokens":23}}}}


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
