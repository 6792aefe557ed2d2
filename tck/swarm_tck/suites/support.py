"""Decides which requirements and scenarios apply to a subject, from what it declares and the methods that it has."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from swarm_runtime.options import NO_OPTIONS, OPTION_NAMES
from swarm_tck.cases.functions import UnsupportedError
from swarm_tck.model.lacks import Lack, unjudged_requirements, why_unsupported
from swarm_tck.model.scenario import STREAMED_WAYS, WAYS, Scenario, Way
from swarm_tck.model.trace import GatewayFacts, RecordedReply
from swarm_tck.profiles import profile_for
from swarm_tck.profiles.base import Profile
from swarm_tck.server.script import Script
from swarm_tck.spec import REQUIREMENTS
from swarm_tck.subjects.base import reserved_delegate, reserved_handoff
from swarm_tck.subjects.conversation import EVIDENCE, ConversationSubject, ProxySubject

_ROUTING = {"handoff": "handoffs", "delegate": "delegates"}
_GATEWAYS_ONLY = "it is judged at a gateway's own boundary"
_FEATURE_GROUPS = {
    "options": OPTION_NAMES,
    "choices": ("tool_choice", "parallel_tool_calls"),
    "media": ("image", "document", "audio", "video"),
    **{name: (name,) for name in ("cache", "output_schema", "media_in_results")},
}


def unsupported_requirements(
    subject: ConversationSubject, profile: Profile, ways: Sequence[Way], gateway: GatewayFacts
) -> dict[str, str]:
    lacking = {name: _undeclared(name) for name in EVIDENCE if name not in subject.evidence}
    lacking |= {kind: f"the subject has no {edges}" for kind, edges in _ROUTING.items() if not getattr(subject, kind)}
    if not subject.handoff and not subject.delegate:
        lacking["routing"] = "the subject has no handoffs and no delegates"
    for need, names in _FEATURE_GROUPS.items():
        if gateway.features.isdisjoint(names):
            lacking[need] = _not_among_features(subject, gateway, names, "or")
    if subject.kind != "gateway":
        lacking["gateway"] = _GATEWAYS_ONLY
    if not profile.schema_defaults:
        lacking["schema-defaults"] = f"{profile.name} is not known to change a schema"
    if not any(error.retry_after for error in profile.errors):
        lacking["asked-wait"] = f"{profile.name} is not known to ask for a wait"
    if "async" not in ways:
        lacking["async-tools"] = "the subject has no async way of calling"
    if "sync" not in ways:
        lacking["sync"] = "the subject has no sync way of calling"
    if not set(ways) & set(STREAMED_WAYS):
        lacking["stream"] = "the subject has no stream way of calling"
    if isinstance(subject, ProxySubject):
        lacking["sync"] = "a proxy is no part of its caller's process"
    unsupported = {each.id: lacking[need] for each in REQUIREMENTS.values() for need in each.needs if need in lacking}
    if _hides_reasoning(profile):
        unsupported["WIRE-04"] = _no_reasoning(profile)
    return unsupported | unjudged_requirements(gateway.lacks)


def fitted_to(subject: ConversationSubject, scenario: Scenario, gateway: GatewayFacts) -> Scenario:
    """Take away the edges of a kind that the subject lacks. Raise UnsupportedError if the scenario needs more."""
    features = gateway.features
    if inexpressible := gateway.lacks and sorted(gateway.lacks & _interface_needed(scenario)):
        raise UnsupportedError(why_unsupported(inexpressible[0]))
    if "output_schema" not in features and any(isinstance(each, RecordedReply) for each in scenario.replies()):
        # A recording's bytes are worth replaying even without the schema that brought them about.
        runs = [run.model_copy(update={"options": NO_OPTIONS}) for run in scenario.runs]
        scenario = scenario.model_copy(update={"runs": runs})
    if missing := sorted(scenario.features() - features):
        raise UnsupportedError(_not_among_features(subject, gateway, missing, "and"))
    if subject.kind != "gateway" and (
        "usage-details" in scenario.watch or any(each.provider_tool for each in scenario.replies())
    ):
        raise UnsupportedError(_GATEWAYS_ONLY)
    if getattr(subject, "tools", None) and any(call.attachments for call in scenario.calls()):
        raise UnsupportedError("the subject's bridge for tools is judged on text alone")
    for evidence in _evidence_needed(scenario):
        if evidence not in subject.evidence:
            raise UnsupportedError(_undeclared(evidence))
    names = {call.tool for call in scenario.calls()} | {tool.name for agent in scenario.agents for tool in agent.tools}
    if names & _ROUTING.keys() and (subject.handoff, subject.delegate) != (reserved_handoff, reserved_delegate):
        raise UnsupportedError("the subject has routing tools of its own")
    for kind, edges in _ROUTING.items():
        if getattr(subject, kind) or not any(getattr(agent, edges) for agent in scenario.agents):
            continue
        agents = [each.model_copy(update={edges: []}) for each in scenario.agents]
        scenario = scenario.model_copy(update={"agents": agents})
        if scenario.refusal != "never":
            raise UnsupportedError(f"the subject has no {edges}")
    for kind, edges in _ROUTING.items():
        if not getattr(subject, kind) and any(getattr(call, kind) is not None for call in scenario.calls()):
            raise UnsupportedError(f"the subject has no {edges}")
    return scenario


def usable_ways(subject: ConversationSubject, profile: Profile, scenario: Scenario, has: Sequence[Way]) -> list[Way]:
    ways = [way for way in scenario.ways if way in has]
    if not ways:
        raise UnsupportedError(f"the subject has no {' or '.join(scenario.ways)} way of calling")
    if _hides_reasoning(profile) and any(reply.reasoning for reply in scenario.replies()):
        raise UnsupportedError(_no_reasoning(profile))
    if isinstance(subject, ProxySubject):
        ways = _expressible_ways(subject, profile_for(subject.front, "compatible"), scenario, ways)
    return _expressible_ways(subject, profile, scenario, ways)


def _expressible_ways(subject: ConversationSubject, profile: Profile, scenario: Scenario, ways: list[Way]) -> list[Way]:
    script = Script(scenario, ways[0], profile, subject=subject)
    reasons = {
        streamed: script.inexpressible_part(streamed=streamed) for streamed in {way in STREAMED_WAYS for way in ways}
    }
    if all(reasons.values()):
        raise UnsupportedError(f"{profile.label} can't express {reasons[ways[0] in STREAMED_WAYS]}")
    return [way for way in ways if not reasons[way in STREAMED_WAYS]]


def ways_worth_running(scenario: Scenario) -> list[Way]:
    """Many conversations test the runtime, and give a gateway only what other cases give it in all four ways.

    There are two signs of that: a handoff or a delegation, which to a gateway is one more call, and no claim on a
    requirement of gateways. With one sign a conversation runs once plain and once streamed, and with both just once.
    Its id decides which ways those are.
    """
    is_usual = not any(reply.failure or reply.reasoning or reply.stop for reply in scenario.replies())
    has_more = scenario.watch or scenario.concurrent or scenario.features() or any(run.cancel for run in scenario.runs)
    is_routed = any(call.handoff is not None or call.delegate is not None for call in scenario.calls())
    is_for_runtimes = not any(REQUIREMENTS[each].gateway for each in scenario.covers)
    if not is_usual or has_more or not (is_routed or is_for_runtimes):
        return scenario.ways
    turn = crc32(scenario.id.encode())
    if is_routed and is_for_runtimes:
        return [WAYS[turn % len(WAYS)]]
    return ["sync", "async-stream"] if turn % 2 else ["async", "stream"]


def _not_among_features(subject: ConversationSubject, gateway: GatewayFacts, names: Sequence[str], joiner: str) -> str:
    if subject.kind != "gateway":
        return _GATEWAYS_ONLY
    listed = "any option" if names is OPTION_NAMES else f" {joiner} ".join(map(repr, names))
    if gateway.built_as:
        return f"the kit knows no way to give this library {listed}"
    return f"the gateway's `features` don't include {listed}"


def _hides_reasoning(profile: Profile) -> bool:
    return not profile.shows_reasoning and not profile.meets_other_quirks


def _no_reasoning(profile: Profile) -> str:
    return f"{profile.label} never shows its reasoning"


def _undeclared(evidence: str) -> str:
    return f"the subject does not declare {evidence!r}: {EVIDENCE[evidence]}"


def _evidence_needed(scenario: Scenario) -> Iterator[str]:
    yield from scenario.needs
    if scenario.has_slow_tools():
        yield "async-tools"
    if scenario.hooks():
        yield "hooks"
    if any(run.resume for run in scenario.runs):
        yield "history"
    if any(run.history for run in scenario.runs):
        yield "neutral-history"
    if any(reply.failure and reply.failure.kind.startswith("stall") for reply in scenario.replies()):
        yield "timeout"


def _interface_needed(scenario: Scenario) -> set[Lack]:
    needed: set[Lack] = set()
    for reply in scenario.replies():
        recorded = reply.decoded if isinstance(reply, RecordedReply) else None
        if (stop := recorded.stop if recorded else reply.stop) and not stop.whole:
            needed.add("stop-reasons")
        if reply.reasoning or (recorded and any(part.kind == "reasoning" for part in recorded.parts)):
            needed.add("reasoning")
        if reply.failure and reply.failure.kind.startswith("stall"):
            needed.add("timeout")
    return needed
