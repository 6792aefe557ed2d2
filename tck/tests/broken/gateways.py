"""Gateways that spoil a neutral request on its way out, or a neutral reply on its way in."""

import json
import re
import unicodedata
from dataclasses import replace
from types import MappingProxyType

from plain import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, Plain
from wrapping import with_messages, with_parts, with_schemas, with_turns, without

from broken.gateway_steps import but, gateway, wrong
from swarm_runtime import Stop, Text, UserMessage

_TEXT_ARGUMENTS = but(GEMINI, OLLAMA)
_SIGNING = but(CHAT, OLLAMA)


@wrong("reply", "ROUTE-01")
def strips_the_answer(reply):
    return reply if reply.calls else with_parts(reply, "text", text=str.rstrip)


@wrong("reply", "ROUTE-01")
def removes_think_tags(reply):
    return with_parts(reply, "text", text=lambda text: re.sub(r"(?s)<think>.*?</think>", "", text))


@wrong("reply", "ROUTE-01", ANTHROPIC, BEDROCK, RESPONSES)
def reads_the_first_text_block_only(reply):
    return without(reply, lambda part: part.kind == "text" and not reply.text.startswith(part.text))


@wrong("request", "ROUTE-02")
def drops_the_enum_of_targets(request):
    return with_schemas(request, lambda schema: schema.pop("enum", None))


@gateway("ROUTE-04")
class KeepsToolsForAnAgentWithNone(Plain):
    tools = ()

    def request(self, request):
        self.tools = request.tools or self.tools
        return replace(request, tools=self.tools)


@gateway("ROUTE-04")
class KeepsAConversationsFirstInstructions(Plain):
    def request(self, request):
        if len(request.messages) == 1:
            self.instructions = request.instructions
        return replace(request, instructions=self.instructions)


@wrong("request", "ROUTE-05")
def drops_turns_with_tools_not_on_offer(request):
    offered = {tool.name for tool in request.tools}

    def is_kept(message):
        names = {message.name} if message.role == "tool" else {call.name for call in getattr(message, "calls", ())}
        return names <= offered

    return replace(request, messages=tuple(filter(is_kept, request.messages)))


@gateway("DELEG-01")
class ShowsADelegateItsParentsPrompt(Plain):
    before = None

    def request(self, request):
        before, self.before = self.before, request
        is_delegate = len(request.messages) == 1 and "[case " not in request.messages[0].text
        return replace(request, messages=before.messages[:1] + request.messages) if is_delegate else request


@wrong("request", "DELEG-03")
def caps_results_at_30000_characters(request):
    return with_messages(request, "tool", content=lambda content: content[:30_000])


@wrong("request", "CORRECT-01")
def hides_what_an_error_says(request):
    told = [replace(m, content="Error.") if m.role == "tool" and m.is_error else m for m in request.messages]
    return replace(request, messages=tuple(told))


@wrong("reply", "CORRECT-02")
def ignores_the_token_limit_on_calls(reply):
    return replace(reply, stop=Stop.TOOL_CALLS) if reply.calls else reply


@wrong("reply", "CORRECT-02", *_TEXT_ARGUMENTS)
def mends_a_trailing_comma(reply):
    return with_parts(reply, "call", arguments=lambda text: re.sub(r",\s*}$", "}", text))


@wrong("reply", "CORRECT-02", *_TEXT_ARGUMENTS)
def closes_unfinished_arguments(reply):
    return with_parts(reply, "call", arguments=lambda text: text + "}" * text.endswith('"'))


def _parses(text):
    try:
        json.loads(text or "{}")
    except ValueError:
        return False
    return True


@wrong("reply", "CORRECT-02", *_TEXT_ARGUMENTS)
def empties_broken_arguments(reply):
    return with_parts(reply, "call", arguments=lambda text: text if _parses(text) else "{}")


@wrong("reply", "CORRECT-01", *_TEXT_ARGUMENTS)
def crashes_on_broken_arguments(reply):
    return with_parts(reply, "call", arguments=lambda text: json.dumps(json.loads(text or "{}")))


@wrong("reply", "CORRECT-03", *_TEXT_ARGUMENTS)
def drops_a_broken_call_from_its_batch(reply):
    return without(reply, lambda part: len(reply.calls) > 1 and part.kind == "call" and not _parses(part.arguments))


@wrong("reply", "CORRECT-06", *_TEXT_ARGUMENTS)
def takes_a_broken_call_for_an_answer(reply):
    return without(reply, lambda part: part.kind == "call" and not _parses(part.arguments))


@wrong("reply", "CORRECT-06", ANTHROPIC, BEDROCK, GEMINI)
def takes_a_malformed_reply_for_an_answer(reply):
    return replace(reply, stop=Stop.ANSWER) if reply.stop is Stop.MALFORMED else reply


@gateway("CORRECT-07", CHAT, RESPONSES, BEDROCK)
class ReplaysAnIllegalName(Plain):
    names = MappingProxyType({})

    def reply(self, reply):
        self.names = {call.id: call.name for call in reply.calls if not re.fullmatch(r"[\w-]+", call.name, re.ASCII)}
        return reply

    def request(self, request):
        names = self.names if request.messages[-1].role == "tool" else {}

        def renamed(part):
            return replace(part, name=names.get(part.id, part.name)) if part.kind == "call" else part

        return with_turns(request, lambda turn: replace(turn, parts=tuple(map(renamed, turn.parts))))


def _reparsed(**parsers):
    return lambda text: json.dumps(json.loads(text, **parsers)) if text and _parses(text) else text


@wrong("reply", "TOOL-01")
def rounds_big_integers(reply):
    return with_parts(reply, "call", arguments=_reparsed(parse_int=lambda digits: int(float(digits))))


@wrong("reply", "TOOL-01")
def drops_null_arguments(reply):
    return with_parts(
        reply, "call", arguments=_reparsed(object_hook=lambda each: {k: v for k, v in each.items() if v is not None})
    )


@wrong("reply", "TOOL-01", CHAT)
def gives_arguments_as_an_object(reply):
    return with_parts(reply, "call", arguments=lambda text: json.loads(text) if text and _parses(text) else text)


@wrong("reply", "TOOL-02")
def keeps_one_call_for_each_name(reply):
    last = {call.name: call for call in reply.calls}
    return without(reply, lambda part: part.kind == "call" and last[part.name] is not part)


@wrong("request", "TOOL-02")
def pairs_results_by_name(request):
    latest = {message.name: message.content for message in request.messages if message.role == "tool"}
    told = [replace(m, content=latest[m.name]) if m.role == "tool" else m for m in request.messages]
    return replace(request, messages=tuple(told))


@wrong("request", "TOOL-03")
def fills_an_empty_result(request):
    return with_messages(request, "tool", content=lambda content: content or "(no output)")


@wrong("request", "TOOL-03")
def shortens_old_results(request):
    old = with_messages(request, "tool", content=lambda content: content[:2000]).messages
    return replace(request, messages=old[:-4] + request.messages[-4:])


@wrong("request", "TOOL-05", ANTHROPIC, BEDROCK)
def flags_no_error(request):
    return with_messages(request, "tool", is_error=lambda _: False)


@wrong("request", "TOOL-05", ANTHROPIC, BEDROCK, GEMINI)
def flags_a_result_by_its_first_word(request):
    told = [replace(m, is_error=True) if m.role == "tool" and m.content[:5] == "Error" else m for m in request.messages]
    return replace(request, messages=tuple(told))


@wrong("request", "TOOL-06")
def drops_falsy_constraints(request):
    return with_schemas(request, lambda schema: schema.get("minimum") == 0 and schema.pop("minimum"))


@wrong("request", "TOOL-06")
def drops_definitions(request):
    return with_schemas(request, lambda schema: schema.pop("$defs", None))


@wrong("request", "TOOL-06")
def requires_each_property(request):
    return with_schemas(request, lambda s: s.get("properties") and s.update(required=list(s["properties"])))


@wrong("request", "TOOL-06")
def offers_64_tools_at_most(request):
    return replace(request, tools=request.tools[:64])


@gateway("TOOL-06")
class CachesToolsByName(Plain):
    def request(self, request):
        known = vars(self).setdefault("known", {})
        tools = [t if t.name in ("handoff", "delegate") else known.setdefault(t.name, t) for t in request.tools]
        return replace(request, tools=tuple(tools))


@wrong("reply", "TOOL-07")
def strips_a_prefix_from_names(reply):
    return with_parts(reply, "call", name=lambda name: name.removeprefix("functions."))


@wrong("request", "LIFE-05")
def sends_only_the_latest_run(request):
    start = max(at for at, message in enumerate(request.messages) if message.role == "user")
    return replace(request, messages=request.messages[start:])


@wrong("request", "LIFE-06")
def drops_results_before_a_new_prompt(request):
    messages = request.messages
    is_lost = len(messages) > 2 and (messages[-2].role, messages[-1].role) == ("tool", "user")
    return replace(request, messages=messages[:-2] + messages[-1:]) if is_lost else request


@wrong("request", "WIRE-01", *but(OLLAMA))
def answers_only_the_first_ten_calls(request):
    last = request.messages[-11:]
    is_long = len(last) == 11 and all(message.role == "tool" for message in last)
    return replace(request, messages=request.messages[:-1]) if is_long else request


@wrong("request", "WIRE-03")
def keeps_the_last_hundred_messages(request):
    return replace(request, messages=request.messages[-101:]) if len(request.messages) > 200 else request


@wrong("request", "WIRE-03")
def drops_text_beside_calls(request):
    return with_turns(request, lambda turn: without(turn, lambda part: part.kind == "text" and turn.calls))


@wrong("request", "WIRE-03")
def normalises_the_prompt(request):
    return with_messages(request, "user", text=lambda text: unicodedata.normalize("NFC", text))


@wrong("request", "WIRE-03")
def repeats_the_instructions_as_a_user(request):
    return replace(request, messages=(UserMessage(request.instructions), *request.messages))


@wrong("reply", "WIRE-04")
def takes_reasoning_for_text(reply):
    return replace(reply, parts=tuple(Text(p.text) if p.kind == "reasoning" else p for p in reply.parts))


@wrong("request", "WIRE-04", *_SIGNING)
def forgets_provider_data(request):
    def forgotten(turn):
        return replace(turn, parts=tuple(replace(part, provider_data=None) for part in turn.parts))

    return with_turns(request, forgotten)


@wrong("reply", "WIRE-04", ANTHROPIC, BEDROCK, RESPONSES)
def drops_reasoning_without_text(reply):
    return without(reply, lambda part: part.kind == "reasoning" and not part.text)


@wrong("reply", "WIRE-04", ANTHROPIC, BEDROCK)
def strips_signed_reasoning(reply):
    return with_parts(reply, "reasoning", text=str.strip)


@wrong("request", "WIRE-05", CHAT, RESPONSES, ANTHROPIC, BEDROCK)
def cuts_long_ids_alike(request):
    request = with_messages(request, "tool", call_id=lambda call_id: call_id[:40])
    return with_turns(request, lambda turn: with_parts(turn, "call", id=lambda call_id: call_id[:40]))


@wrong("reply", "WIRE-06", CHAT)
def drops_calls_without_an_id(reply):
    return without(reply, lambda part: part.kind == "call" and not part.id)


@wrong("reply", "WIRE-07")
def takes_an_empty_cut_reply_for_an_answer(reply):
    return replace(reply, stop=Stop.ANSWER) if not reply.parts and reply.stop is Stop.TOKEN_LIMIT else reply


@wrong("reply", "WIRE-07", *but(OLLAMA))
def takes_a_refusal_for_an_answer(reply):
    return replace(reply, stop=Stop.ANSWER) if reply.stop is Stop.REFUSAL else reply


@wrong("reply", "WIRE-07")
def labels_calls_a_plain_stop(reply):
    return replace(reply, stop=Stop.ANSWER) if reply.stop is Stop.TOOL_CALLS else reply


@wrong("reply", "WIRE-08")
def reports_no_usage(reply):
    return replace(reply, usage=None)


@wrong("reply", "CORRECT-02", *but(CHAT, OLLAMA))
def takes_an_unknown_stop_for_an_ordinary_one(reply):
    return replace(reply, stop=Stop.TOOL_CALLS) if reply.stop is Stop.UNKNOWN else reply


@wrong("reply", "CORRECT-02", *but(OLLAMA))
def ignores_a_refusal_beside_calls(reply):
    return replace(reply, stop=Stop.TOOL_CALLS) if reply.stop is Stop.REFUSAL and reply.calls else reply
