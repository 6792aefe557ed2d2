"""Checks that a provider gets its own signed reasoning back, in place, and nobody else's."""

from collections import defaultdict
from collections.abc import Iterator

from swarm_runtime import Reasoning, Text, ToolCall, UserMessage
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Place
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.situations import RunPair, thoughts
from swarm_tck.model.wire import Content, WireRequest, block_of, flattened, label_of, signature_of


def check(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    """Read this with `until_mismatch`. The reference machine's messages hold the signatures that were issued."""
    profile, before = pair.profile, pair.turns[at - 1].reply if at else None
    if before and before.calls and profile.dialect.vendor_reasoning_fault:
        thought, spelling = "".join(thoughts([before])), profile.spelled(pair.trace.scenario.delivery).spelling
        if fault := profile.dialect.vendor_reasoning_fault(request, thought, spelling):
            yield place.failed(Kind.VENDOR_REASONING, "in the last tool turn", "the reasoning as it was sent", fault)
    if profile.reasoning_replay == "nothing":
        return
    wanted = [value for _, value in flattened(pair.turns[at].request.messages)]
    issued = {b"", *profile.placeholder_signatures, *map(signature_of, wanted)}
    for where, block in request.each(Reasoning):
        if signature_of(block) not in issued:
            yield place.failed(Kind.FOREIGN_SIGNATURE, f"at {where}", "a signature that the provider issued", "another")
    # Providers check the open tool loop only. A runtime may retell what came before a handoff or a correction.
    openings = [
        n
        for n, value in enumerate(wanted)
        if isinstance(value, UserMessage) or (not place.at_boundary and tolerances.is_own_wording(pair, value))
    ]
    owed = list(_with_followers(wanted[max(openings, default=0) :]))
    sent = defaultdict(list)  # A provider may sign several steps alike.
    for block, follower in _with_followers([value for _, value in request.contents] if owed else []):
        sent[signature_of(block)].append((block, follower))
    for block, follower in reversed(owed):
        if copies := sent[signature_of(block)]:
            copy, found = copies.pop()
            is_changed = profile.reasoning_replay == "signature and text" and copy.text != block.text
            problem = "its text is changed" if is_changed else f"it comes before {found}"
            is_right = not is_changed and found == follower
        else:
            problem, is_right = "it is missing", tolerances.may_drop_reasoning(pair, at, request)
        expected = f"the reasoning before {follower}"
        yield place.check(Kind.SIGNED_REASONING, is_right, "in the conversation", expected, problem)


def check_provider_blocks(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    if "provider_tools" not in pair.trace.gateway.features or not pair.profile.support.needs_blocks_back:
        return
    wanted = [value for _, value in flattened(pair.turns[at].request.messages)]
    opening = max((n for n, value in enumerate(wanted) if isinstance(value, UserMessage)), default=0)
    sent = iter([block for _, value in request.contents if (block := block_of(value))])
    for block in filter(None, map(block_of, wanted[opening:])):
        is_back = any(_holds(each, block) for each in sent) or tolerances.may_drop_reasoning(pair, at, request)
        expected = f"the block {block.get('type') or min(block)}, as it came and in its order"
        yield place.check(Kind.PROVIDER_BLOCK, is_back, "in the conversation", expected, "it is missing or changed")


def _holds(sent: object, issued: object) -> bool:
    """An SDK may add fields, and leave out those that are empty."""
    if isinstance(sent, dict) and isinstance(issued, dict):
        return all(_holds(sent.get(name), value) for name, value in issued.items() if value)
    if isinstance(sent, list) and isinstance(issued, list):
        return len(sent) == len(issued) and all(map(_holds, sent, issued))
    return sent == issued


def _with_followers(contents: list[Content]) -> Iterator[tuple[Reasoning, str]]:
    """Give each signed block with words for its place. Calls count from the end, since earlier turns may be retold."""
    waiting: list[Reasoning] = []
    calls_left = sum(isinstance(value, ToolCall) for value in contents)
    for value in [*contents, UserMessage("")]:
        if isinstance(value, Reasoning):
            if signature_of(value):
                waiting.append(value)
        elif not isinstance(value, Text) or value.text.strip():
            what = {"call": "a call", "assistant": "the text"}.get(label_of(value), "the end of its turn")
            follower = f"{what} (calls still to come: {calls_left})"
            for order, block in enumerate(reversed(waiting)):
                yield block, f"{order} more of reasoning and {follower}" if order else follower
            waiting = []
            if isinstance(value, ToolCall):
                calls_left -= 1
