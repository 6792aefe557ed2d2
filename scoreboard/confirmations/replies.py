"""The smallest replies of each dialect. A stream is a list of events, so that a test can cut or change it."""

import json
import struct
from zlib import crc32

SSE, NDJSON, EVENT_STREAM = "text/event-stream", "application/x-ndjson", "application/vnd.amazon.eventstream"
KEY = "sk-0123456789abcdefghijklmnopqrstuvwxyz"
ECHO = {"error": {"message": f"Incorrect API key provided: {KEY}", "code": 400, "status": "INVALID_ARGUMENT"}}


def sse(events):
    named = [f"event: {each['type']}\n" if isinstance(each, dict) and "type" in each else "" for each in events]
    data = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in events]
    return "".join(f"{name}data: {text}\n\n" for name, text in zip(named, data, strict=True))


def ndjson(events):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in events)


def event_stream(events):
    """Each event is a mapping from its type to its payload."""
    frames = b""
    for [(kind, payload)] in map(dict.items, events):
        fields = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
        headers = b"".join(
            struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode()) for k, v in fields.items()
        )
        body = json.dumps(payload).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
        frame = prelude + struct.pack(">I", crc32(prelude)) + headers + body
        frames += frame + struct.pack(">I", crc32(frame))
    return frames


def chat_call(arguments="{}", name="lookup", call_id="call00001"):
    return {"index": 0, "id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def chat(finish_reason="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": None, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 30}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def chat_events(*deltas, finish_reason="stop"):
    choices = [{"delta": {"role": "assistant", **delta}, "finish_reason": None} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": finish_reason})
    fields = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return [*({**fields, "choices": [{"index": 0, **choice}]} for choice in choices), "[DONE]"]


def output_text(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def response(*output, **fields):
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    usage = {"input_tokens": 20, "output_tokens": 10, "total_tokens": 30, **details}
    usual = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "status": "completed", "tools": []}
    return {**usual, "tool_choice": "auto", "parallel_tool_calls": True, "output": output, "usage": usage, **fields}


def response_events(text):
    item, place = output_text(text), {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    events = [
        {"type": "response.created", "response": response(status="in_progress", usage=None)},
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}},
        {"type": "response.content_part.added", **place, "part": output_text("")["content"][0]},
        {"type": "response.output_text.delta", **place, "delta": text, "logprobs": []},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response(item)},
    ]
    return [event | {"sequence_number": at} for at, event in enumerate(events)]


def message(*content, stop_reason="end_turn"):
    usual = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "stop_sequence": None}
    return {**usual, "content": content, "stop_reason": stop_reason, "usage": {"input_tokens": 20, "output_tokens": 10}}


def message_events(*blocks, stop_reason="end_turn"):
    """Each block is what starts it, and then its deltas."""
    events = [{"type": "message_start", "message": message(stop_reason=None)}]
    for index, (start, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"delta": {"stop_reason": stop_reason, "stop_sequence": None}, "usage": {"output_tokens": 10}}
    return [*events, {"type": "message_delta", **ending}, {"type": "message_stop"}]


def text_block(text):
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": text}


def tool_use_block(arguments):
    start = {"type": "tool_use", "id": "toolu_1", "name": "lookup", "input": {}}
    return start, {"type": "input_json_delta", "partial_json": arguments}


def candidate(*parts, finish_reason="STOP"):
    ending = {"finishReason": finish_reason} if finish_reason else {}
    usage = {"promptTokenCount": 20, "candidatesTokenCount": 10, "totalTokenCount": 30}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, **ending}],
        "usageMetadata": usage,
        "modelVersion": "m",
    }


def converse(*content, stop_reason="end_turn"):
    counts = {"usage": {"inputTokens": 20, "outputTokens": 10, "totalTokens": 30}, "metrics": {"latencyMs": 1}}
    return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": stop_reason, **counts}


def converse_events(text="", arguments=None, stop_reason="end_turn"):
    first = {"contentBlockIndex": 0}
    events = [{"contentBlockDelta": {**first, "delta": {"text": text}}}]
    if arguments is not None:
        events = [
            {"contentBlockStart": {**first, "start": {"toolUse": {"toolUseId": "tooluse_1", "name": "lookup"}}}},
            {"contentBlockDelta": {**first, "delta": {"toolUse": {"input": arguments}}}},
        ]
    metadata = {name: converse()[name] for name in ("usage", "metrics")}
    ending = [{"contentBlockStop": first}, {"messageStop": {"stopReason": stop_reason}}, {"metadata": metadata}]
    return [{"messageStart": {"role": "assistant"}}, *events, *ending]


def ollama(done_reason="stop", **message):
    ending = {"done": True, "done_reason": done_reason, "prompt_eval_count": 20, "eval_count": 10}
    said = {
        "model": "m",
        "created_at": "2026-01-01T00:00:00Z",
        "message": {"role": "assistant", "content": "", **message},
    }
    return said | (ending if done_reason else {"done": False})
