"""What a subject may do in its own way. Each function is one freedom."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic_core import from_json

from swarm_runtime import (
    ErrorKind,
    InvalidInputError,
    Message,
    ModelOptions,
    ModelRequest,
    Redactor,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from swarm_runtime.features import needed_features
from swarm_tck._util.json_values import json_object, json_text, same_json
from swarm_tck.judge.blocks import Block
from swarm_tck.judge.situations import RunPair, origin_of
from swarm_tck.model.scenario import Reply
from swarm_tck.model.trace import GatewayCall
from swarm_tck.model.wire import Content, Located, WireRequest, WireResult, WireTool, flattened, media_in, text_of
from swarm_tck.profiles.rules.support import media_of
from swarm_tck.server.script import output_tool

_NOT_JSON = object()
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
_CRASHES = (AttributeError, LookupError, NameError, AssertionError, ArithmeticError)
_PRINTED_NULLS = ("None", "null", "undefined")
_LONGEST_FILLER = 100
_WRAPPER_KEYS = {"name", "id", "call_id", "tool_call_id", "type", "status", "success", "is_error", "isError"}

# Any subject has these freedoms, since providers allow them or demand them.


def same_once_merged(wanted: Sequence[str], seen: str) -> bool:
    """Texts that a client has had to merge may have whitespace between them."""
    if "".join(wanted) == seen:
        return True
    return len(wanted) > 1 and re.fullmatch(r"\s*".join(map(re.escape, wanted)), seen) is not None


def unwrapped(result: ToolResult) -> str:
    """A result may be wrapped in JSON objects, which may also name its tool and say how it went."""
    is_json = isinstance(result, WireResult) and result.is_json
    layers = _layers(_parsed(result.content) if is_json or result.content.startswith("{") else None)
    return layers[-1] if isinstance(layers[-1], str) else result.content


def _layers(value: object) -> list[object]:
    """Give a value, and what is left of it as each wrapper is taken off."""
    if not isinstance(value, dict):
        return [value]
    if len(value) == 1 and isinstance(blocks := next(iter(value.values())), list) and _is_one_text_block(blocks):
        return [value, blocks, blocks[0]["text"]]
    inner = [each for key, each in value.items() if len(value) == 1 or key not in _WRAPPER_KEYS]
    return [value, *_layers(inner[0])] if len(inner) == 1 else [value]


def _is_one_text_block(blocks: list[object]) -> bool:
    return len(blocks) == 1 and isinstance(blocks[0], dict) and blocks[0].keys() - {"type"} == {"text"}


def result_says(result: ToolResult, wanted: str, *, is_error: bool = False) -> bool:
    """JSON text may go as the value that it spells, and an error may have words around it that say that it is one."""
    readings = (result.content, unwrapped(result))
    if wanted in readings or (is_error and any(wanted in each for each in readings)):
        return True
    if not (isinstance(result, WireResult) and result.is_json) or (value := _parsed(wanted)) is _NOT_JSON:
        return False
    return any(same_json(value, layer) for layer in _layers(_parsed(result.content)))


def may_rename(pair: RunPair, call: ToolCall) -> bool:
    """A name that is no tool's may have had to be repaired, and any legal repair will do."""
    names = {tool.name for agent in pair.trace.setup.agents for tool in agent.tools}
    return call.name not in {*names, "handoff", "delegate"}


def tells_calls_as_text(pair: RunPair, at: int, request: WireRequest) -> bool:
    """Where calls in the history need a tool on offer, an agent that has none may be told of them as text."""
    needs_tools = pair.profile.history_needs_tools and not _may_call(pair.turns[at].request)
    had_calls = any(message.role == "tool" for message in pair.turns[at].request.messages) if needs_tools else False
    return had_calls and not request.each(ToolCall)


def without_placeholder_tool(pair: RunPair, at: int, request: WireRequest) -> list[WireTool]:
    """Or it may be offered placeholders, under any names, so long as none has a real tool's description."""
    if not pair.profile.history_needs_tools or _may_call(pair.turns[at].request) or not request.each(ToolCall):
        return request.tools
    real = [spec for each in pair.all_expected for turn in each.turns for spec in turn.request.tools]
    return [tool for tool in request.tools if any(spec.description in tool.description for spec in real)]


def _may_call(request: ModelRequest) -> bool:
    return bool(request.tools) and request.options.tool_choice != "none"


def tools_to_compare(
    pair: RunPair, at: int, wanted: ModelRequest, request: WireRequest
) -> tuple[Sequence[ToolSpec], list[WireTool]]:
    """A gateway may add a tool for an output schema, and keep to a tool choice by offering only what may be called."""
    added = output_tool(pair.trace.scenario, request)
    tools = [tool for tool in without_placeholder_tool(pair, at, request) if tool is not added]
    if wanted.options.tool_choice == "none" and not tools:
        return (), tools
    if [tool.name for tool in tools] == [wanted.options.named_tool]:
        return [spec for spec in wanted.tools if spec.name == tools[0].name], tools
    return wanted.tools, tools


def keeps_option(pair: RunPair, at: int, request: WireRequest, name: str, values: Sequence[object]) -> bool:
    """An option may take another form that means the same, or the nearest that the model has."""
    wanted = pair.run.calls[at].request
    options, offered = wanted.options, [tool.name for tool in tools_to_compare(pair, at, wanted, request)[1]]
    if name == "tool_choice":
        if options.tool_choice == "none":
            added = output_tool(pair.trace.scenario, request)
            return not offered or bool(added and list(request.named_tools) == [added.name])
        if options.tool_choice == "required" and sorted(request.named_tools) == sorted(offered):
            return request.tool_choice == "forced"
        is_the_only_one = len(offered) == 1 and options.tool_choice in ("required", offered[0])
        return is_the_only_one and request.tool_choice == "forced"
    if name == "parallel_tool_calls":
        return options.tool_choice == "none"
    if name == "reasoning":
        return _keeps_reasoning(pair, wanted, values)
    is_fixed = not pair.profile.support.surely_takes(replace(wanted, options=ModelOptions(temperature=0.5)))
    return name in ("temperature", "top_p") and getattr(options, name) == 1 and not values and is_fixed


def _keeps_reasoning(pair: RunPair, wanted: ModelRequest, values: Sequence[object]) -> bool:
    """Each library has its own budget for an effort. Claude reasons only if asked, and can't begin in a tool loop."""
    effort, is_claude = wanted.options.reasoning, "claude" in pair.profile.model
    if not values:
        if effort == "none" and pair.profile.model.startswith("gpt-4"):
            return True  # These models never reason.
        if wanted.messages[-1].role == "tool":
            return is_claude or pair.profile.dialect.name == "anthropic-messages"
        return is_claude and effort == "none"
    if effort == "none":
        least = "low" if "gpt-oss" in pair.profile.model else "minimal"  # Some models can do no less.
        return list(values) == [least] and not is_claude
    return isinstance(effort, str) and all(each in (effort, "on") or isinstance(each, int) for each in values)


def converts_media(pair: RunPair, wanted: ModelRequest, request: WireRequest) -> bool:
    """An image of a type that the provider can't take may be converted to one that it can."""
    sent = [media for _, value in request.contents for media in media_in(value)]
    told = media_of(wanted)
    return len(sent) == len(told) and all(
        seen.data and media.data and seen.data != media.data and seen.data.startswith(_IMAGE_SIGNATURES)
        for media, seen in zip(told, sent, strict=True)
        if media.url or media.media_type not in pair.profile.support.media_types
    )


def may_decline(pair: RunPair, call: GatewayCall) -> bool:
    """It may refuse what the provider isn't known to take, or try in vain to download one of the kit's URLs."""
    if not needed_features(call.request) or call.exchanges or not call.error:
        return False
    # A bridge declares what its library's interface can carry. One model may refuse some of that, but not by a crash.
    if "feature-list" in pair.trace.gateway.lacks and not isinstance(call.error, _CRASHES):
        return True
    may_download = any(media.url for media in media_of(call.request)) and not isinstance(call.error, InvalidInputError)
    return may_download or not pair.profile.support.surely_takes(call.request)


def same_arguments(pair: RunPair, wanted: str, seen: str) -> bool:
    """Where a provider refuses an empty key in a call that goes back, that key may be dropped or renamed."""
    if wanted == seen or same_json(json_object(wanted), json_object(seen)):
        return True
    return pair.profile.refuses_empty_keys and _same_but_for_empty_keys(json_object(wanted), json_object(seen))


def _same_but_for_empty_keys(wanted: object, seen: object) -> bool:
    if isinstance(wanted, list) and isinstance(seen, list):
        return len(wanted) == len(seen) and all(map(_same_but_for_empty_keys, wanted, seen))
    if not (isinstance(wanted, dict) and isinstance(seen, dict)):
        return same_json(wanted, seen)
    most_new_keys = 1 if "" in wanted else 0
    are_kept = all(key in seen and _same_but_for_empty_keys(wanted[key], seen[key]) for key in wanted if key)
    return are_kept and len(seen.keys() - wanted.keys()) <= most_new_keys


def made_ids_unique(pair: RunPair, at: int) -> bool:
    """A gateway may give calls ids of its own. Two that came with one id are then both valid."""
    served, seen = pair.run.exchanges[at].served, [call.reply for call in pair.run.calls[at : at + 1] if call.reply]
    return served is not None and bool(seen) and share_an_id(served.calls) and not share_an_id(seen[0].calls)


def share_an_id(calls: list[ToolCall]) -> bool:
    ids = [call.id for call in calls if call.id]
    return len(set(ids)) < len(ids)


def without_opening_turn(pair: RunPair, contents: list[Located[Content]]) -> list[Located[Content]]:
    """Many providers refuse a conversation that the assistant begins, so a few words may be put before it."""
    opens_with_assistant = pair.turns and pair.turns[0].request.messages[0].role == "assistant"
    if opens_with_assistant and contents[1:] and isinstance(first := contents[0].value, UserMessage):
        return contents[1:] if len(first.text) <= _LONGEST_FILLER and "[case " not in first.text else contents
    return contents


def without_filler_turns(pair: RunPair, contents: list[Located[Content]]) -> list[Located[Content]]:
    """Where a user's message may not follow a result, a few words of the assistant's may be put between them."""
    if not (pair.profile.needs_filler_turn and re.search(pair.profile.filler_models, pair.profile.model)):
        return contents
    turns = [message for turn in pair.turns for message in turn.request.messages if message.role == "assistant"]
    said = {each.text.strip() for turn in turns for each in (turn, *turn.parts) if not isinstance(each, ToolCall)}
    fillers = [
        middle
        for first, middle, last in zip(contents, contents[1:], contents[2:], strict=False)
        if isinstance(first.value, ToolResult) and isinstance(last.value, UserMessage)
        if isinstance(middle.value, Text) and middle.value.text.strip() not in said
    ]
    return [each for each in contents if each not in fillers]


def without_stand_ins(told: Sequence[Message], contents: list[Located[Content]]) -> list[Located[Content]]:
    """Some providers refuse a blank text or an empty turn of the assistant's, so a few words may stand in for each."""
    turns = [message for message in told if message.role == "assistant"]
    texts = [part.text for turn in turns for part in turn.parts if part.kind == "text"]
    blanks = sum(not text.strip() for text in texts) + sum(not turn.parts for turn in turns)
    if not blanks:
        return contents
    real = [text.strip() for text in texts if text.strip()]
    stand_ins = [
        each
        for each in contents
        if isinstance(each.value, Text) and 0 < len(text := each.value.text.strip()) <= _LONGEST_FILLER
        if text not in _PRINTED_NULLS and not any(own in text for own in real)
    ]
    return [each for each in contents if each not in stand_ins] if len(stand_ins) <= blanks else contents


def as_the_client_would_send(pair: RunPair, request: WireRequest) -> list[Located[Content]]:
    """A client can't redact a reply that the provider stores. What it did send is searched for secrets as bytes."""
    if not request.is_recalled:
        return without_filler_turns(pair, without_opening_turn(pair, request.contents))
    hide = Redactor(dict(pair.trace.scenario.secrets())).text
    contents: list[Located[Content]] = []
    for where, value in request.contents:
        if isinstance(value, ToolCall):
            value = replace(value, arguments=hide(value.arguments))
        elif isinstance(value, Text):
            value = Text(hide(value.text))
        contents.append(Located(where, value))
    return contents


def may_drop_reasoning(pair: RunPair, at: int, request: WireRequest) -> bool:
    """A block that is bound to what came before it is left out once the instructions or the tools have changed.

    The tools also change when an agent with none first has a call in its history, if a stub tool is then offered.
    """
    now = pair.turns[at].request
    earlier = [turn.request for each in pair.all_expected for turn in each.turns if pair.profile.binds_reasoning]
    same_conversation = [each for each in earlier if now.messages[: len(each.messages)] == each.messages]
    has_stub_tool = bool(request.tools) and not now.tools
    if has_stub_tool and any(all(message.role != "tool" for message in each.messages) for each in same_conversation):
        return True
    return any((each.instructions, each.tools) != (now.instructions, now.tools) for each in same_conversation)


def allowed_retries(pair: RunPair) -> int | None:
    """Each library has a default of its own, so one behind a bridge is held only to a number that is declared."""
    if pair.subject.retries is None and not pair.trace.gateway.built_as:
        return pair.profile.sdk_retries
    return pair.subject.retries


def may_go_unsent(pair: RunPair, at: int) -> bool:
    """On a busy machine a short timeout can pass before the request is out."""
    return pair.expected.run.outcome.code == "model_timeout" and at == len(pair.turns) - 1


def stop_is_acceptable(scripted: Stop, seen: object) -> bool:
    """A reason that a gateway doesn't know may be reported as any ending that is not whole."""
    return seen == scripted or (scripted is Stop.UNKNOWN and seen not in (Stop.ANSWER, Stop.TOOL_CALLS))


def explains_a_refusal(pair: RunPair, at: int) -> bool:
    """A library may keep a refusal's text, and add a notice in another field, which a bridge reads as more text."""
    call = pair.run.calls[at]
    served = pair.run.exchanges[call.exchanges[0]].served if call.exchanges and pair.trace.gateway.built_as else None
    if not (served and call.reply and served.stop is Stop.REFUSAL and call.reply.stop is Stop.REFUSAL):
        return False
    return call.reply.text != served.text and call.reply.text.startswith(served.text)


def is_filtered_prompt(scripted: Reply | None, stop: Stop | None) -> bool:
    """An error that says that a filter stopped the prompt may be reported as a refusal."""
    return (
        bool(scripted and scripted.failure and scripted.failure.cause is ErrorKind.CONTENT_FILTER)
        and stop is Stop.REFUSAL
    )


# A runtime has these freedoms too.


def routing_calls(pair: RunPair, handoffs: Iterable[str], delegates: Iterable[str]) -> list[tuple[str, str]]:
    """It may have routing tools of its own. Give the name of the tool for each target, with that target."""
    handoff, delegate = pair.subject.handoff, pair.subject.delegate
    calls = [(handoff(target)[0], target) for target in handoffs if handoff]
    return calls + [(delegate(target, "")[0], target) for target in delegates if delegate]


def is_own_wording(pair: RunPair, content: Content) -> bool:
    """It may word a handoff, a correction and an unfinished call as it likes, and retell the conversation after one."""
    if isinstance(content, ToolResult):
        is_correction = content.is_error and content.content in pair.corrections
        return is_correction or content.name == "handoff" or content.content == pair.expected.closing_text
    return isinstance(content, UserMessage) and content.text in pair.corrections


def is_redacted(text: object) -> bool:
    """It may hide a secret in any way, or not at all: that is a SHOULD, and `leaks` judges it."""
    return "[secret:" in str(text)


def spelling_in(told: str, text: str) -> str:
    """It may quote a text, and so escape it."""
    spellings = (text, repr(text)[1:-1], json_text(text)[1:-1], json.dumps(text)[1:-1])
    return next((each for each in spellings if each in told), text)


def frames_task(pair: RunPair, at: int, wanted: Block, seen: Block) -> bool:
    """It may put words of its own around a delegate's task."""
    turn = pair.turns[at]
    if not turn.depth or wanted.values[0] is not turn.request.messages[0]:
        return False
    return spelling_in(seen.text, wanted.text) in seen.text and not origin_of(pair, at, seen.text)


def without_cancelled_text(pair: RunPair, at: int, contents: list[Located[Content]]) -> list[Located[Content]]:
    """It may keep the text that it had of a reply when the run that it now resumes was cancelled."""
    earlier = pair.trace.runs[pair.number - 1]
    if not (pair.run.run.resume and earlier.run.cancel and earlier.exchanges and earlier.exchanges[-1].served):
        return contents
    partial_text = earlier.exchanges[-1].served.text
    wanted = [value for _, value in flattened(pair.turns[at].request.messages) if isinstance(value, Text)]
    kept = [each for each in contents if isinstance(each.value, Text) and each.value not in wanted]
    return [each for each in contents if each not in kept or not partial_text.startswith(text_of(each.value))]


def may_spare_last_calls(pair: RunPair) -> bool:
    """No model would see what comes of the last allowed turn's calls, so it may leave them unmade."""
    is_last = len(pair.turns) == pair.run.run.limits.turns
    return is_last and pair.turns[-1].effect in ("tools", "handoff", "delegate")


def may_end_otherwise(pair: RunPair) -> bool:
    """Where a run has two reasons to fail, it may give either."""
    wanted, code = pair.expected.run.outcome, pair.run.outcome.code
    if pair.turns and is_filtered_prompt(pair.turns[-1].reply, Stop.REFUSAL):
        return True
    if code == "turn_limit":
        return may_spare_last_calls(pair)
    if (wanted.code, code) != ("hook_failed", "secret_in_prompt"):
        return False
    instructions = pair.trace.setup.agent(wanted.failed_agent or "").instructions
    return any(f"{{{key}}}" in instructions for key, _ in pair.trace.scenario.secrets())


def _parsed(text: str) -> object:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return _NOT_JSON
