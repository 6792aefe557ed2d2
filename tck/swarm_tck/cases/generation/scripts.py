"""Draws what the model says, and whole scenarios."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from random import Random
from typing import Any

from swarm_runtime import Limits, Media, Stop
from swarm_tck._util.json_values import json_text
from swarm_tck.cases.conversations.spellings import combinable
from swarm_tck.cases.generation import features, swarms
from swarm_tck.cases.generation.values import below, fitting, long_text, pick, rarely, text
from swarm_tck.cases.shrinking import fitted
from swarm_tck.model.scenario import STREAMED_WAYS, Agent, Call, Failure, Reply, Run, Scenario, Thought, Values, Way
from swarm_tck.profiles.base import Profile
from swarm_tck.server.script import Script
from swarm_tck.subjects.conversation import ConversationSubject

_MOST_REPLIES = 9
_MOVES = ["tools"] * 10 + ["answer"] * 2 + ["failure"] + ["invalid"] * 5 + ["handoff"] * 6 + ["delegate"] * 7


@dataclass(slots=True)
class _Writer:
    """Writes one run's script. It follows who is speaking only to make valid calls likely; the oracle decides."""

    random: Random
    agents: dict[str, Agent]
    speakers: list[str]
    limits: Limits
    context: Values | None
    streamed: bool
    schema: Mapping[str, Any] | None
    attach: Callable[[], list[Media | str]]
    """Draws the media of a tool's result."""
    numbers: "count[int]" = field(default_factory=count)
    in_control: str = field(init=False)

    def __post_init__(self) -> None:
        self.in_control = self.speakers[0]

    def saying(self, tail: Callable[[Random], str] = text) -> str:
        """Text with odd edges, and a middle that no other text has."""
        return f"{text(self.random)}Saying number {next(self.numbers)}{tail(self.random)}"

    def replies(self) -> list[Reply]:
        replies: list[Reply] = []
        while self.speakers and len(replies) < _MOST_REPLIES and not rarely(self.random, 20):
            reply = self._reply(self.agents[self.speakers[-1]])
            if rarely(self.random, 4) and reply.calls:
                reply = reply.model_copy(update={"text": self.saying()})
            if rarely(self.random, 5):
                reply = reply.model_copy(update={"reasoning": [Thought(text=self.saying())]})
            replies.append(reply)
        return replies

    def _reply(self, agent: Agent) -> Reply:
        move, depth = pick(self.random, _MOVES), len(self.speakers) - 1
        if depth and rarely(self.random, 2):
            move = "answer"
        if move == "handoff" and agent.handoffs:
            target = pick(self.random, agent.handoffs)
            if not depth:
                self.speakers[0] = self.in_control = target
            return Reply(calls=[Call(handoff=target)])
        if move == "delegate" and agent.delegates:
            target = pick(self.random, agent.delegates)
            if depth < self.limits.delegate_depth:
                self.speakers.append(target)
            return Reply(calls=[Call(delegate=target, task=self.saying())])
        if move == "invalid":
            return self._invalid(agent)
        if move == "failure":
            kinds = ["status", "cut", "cut-late", "drop", "error"] if self.streamed else ["status"]
            return Reply(text=self.saying(), failure=Failure.model_validate({"kind": pick(self.random, kinds)}))
        if move != "answer" and agent.tools:
            batch = [self._call(agent) for _ in range(pick(self.random, [1, 1, 2, 3]))]
            return Reply(calls=list({(call.tool, call.arguments_text): call for call in batch}.values()))
        self.speakers.pop()
        if self.schema is not None and not self.speakers:
            return Reply(text=json_text(fitting(self.random, dict(self.schema))))
        return Reply(text=self.saying(long_text))

    def _call(self, agent: Agent) -> Call:
        tool = pick(self.random, agent.tools)
        call = Call(tool=tool.name, arguments=fitting(self.random, tool.parameters), returns=self.saying(long_text))
        if attached := self.attach():
            return call.model_copy(update={"attachments": attached})
        secret = self.context.secrets["token"] if self.context else ""
        mild: list[dict[str, object]] = [
            {"is_error": True},
            {"writes": {"step": "written"}},
            {"returns": f"{call.returns} {secret}"},
        ]
        twists: list[dict[str, object]] = [*mild, {"raises": "The tool has failed."}, *mild]
        return call.model_copy(update=pick(self.random, twists)) if rarely(self.random, 4) else call

    def _invalid(self, agent: Agent) -> Reply:
        valid = self._call(agent) if agent.tools else Call(tool="teleport")
        strangers = [
            each for each in ("ghost", *self.agents) if each not in (*agent.handoffs, *agent.delegates, agent.id)
        ]
        makers: list[Callable[[], Reply]] = [
            lambda: Reply(calls=[Call(tool=f"no_such{text(self.random)}")]),
            lambda: Reply(calls=[Call(handoff=pick(self.random, strangers))]),
            lambda: Reply(calls=[Call(delegate=pick(self.random, strangers), task=self.saying())]),
            lambda: Reply(calls=[Call(tool=valid.tool, arguments=self._broken(valid.arguments_text))]),
            lambda: Reply(calls=[valid], stop=Stop.TOKEN_LIMIT),
            lambda: Reply(calls=[valid, Call(tool="teleport")]),
            lambda: Reply(calls=[valid, Call(handoff=pick(self.random, agent.handoffs or strangers))]),
            lambda: Reply(calls=[Call(tool=valid.tool, arguments=self._misfit(agent, valid))]),
            lambda: Reply(stop=Stop.MALFORMED),
        ]
        return pick(self.random, makers)()

    def _broken(self, whole: str) -> str:
        return whole[: -1 - below(self.random, 21) % (len(whole) - 1)]

    def _misfit(self, agent: Agent, call: Call) -> str:
        """A list of lists of lists of lists fits no generated property. With no property, it is no object at all."""
        names = [name for tool in agent.tools if tool.name == call.tool for name in tool.parameters["properties"]]
        return json_text({names[0]: [[[[[]]]]]} if names else [])


def scenarios(
    seed: int, profile: Profile, subject: ConversationSubject, ways: list[Way], declared: frozenset[str] = frozenset()
) -> Iterator[Scenario]:
    """Give scenarios without end. Each has a generator of its own, so a change to one leaves the others as they are."""
    for number in count():
        yield _scenario(Random(f"{seed} {number}"), profile, subject, ways, declared)


def _scenario(
    random: Random, profile: Profile, subject: ConversationSubject, ways: list[Way], declared: frozenset[str]
) -> Scenario:
    way, evidence = pick(random, ways), subject.evidence
    agents = swarms.agents(random, hooks="hooks" in evidence)
    declared = declared if declared and rarely(random, 3) else frozenset()
    in_results = declared if "media_in_results" in declared and not getattr(subject, "tools", None) else frozenset()
    attach = partial(features.attachments, random, profile, in_results)
    agents = [agent.model_copy(update={"options": features.options(random, profile, declared)}) for agent in agents]
    by_id, numbers, streamed = {agent.id: agent for agent in agents}, count(), way in STREAMED_WAYS
    delivery = swarms.delivery(random, combinable(profile, profile.sometimes))
    scenario = Scenario(id="generated", agents=agents, runs=[Run()], ways=[way], delivery=delivery)
    script = Script(scenario, way, profile)

    def is_expressible(reply: Reply) -> bool:
        if not subject.handoff and any(call.handoff is not None for call in reply.calls):
            return False
        if not subject.delegate and any(call.delegate is not None for call in reply.calls):
            return False
        return not script.cannot(reply, streamed=streamed)

    runs: list[Run] = []
    context, speaker = swarms.context(random), agents[0].id
    for number in range(2 if rarely(random, 4) else 1):
        resume = number > 0 and "history" in evidence and rarely(random, 2)
        options = features.options(random, profile, declared, may_have_schema=True)
        writer = _Writer(
            random,
            by_id,
            [speaker if resume else agents[0].id],
            swarms.limits(random),
            context,
            streamed,
            options.output_schema,
            attach,
            numbers,
        )
        prompt, replies = writer.saying(), list(filter(is_expressible, writer.replies()))
        run = Run(prompt=prompt, replies=replies, context=context, limits=writer.limits, resume=resume, options=options)
        runs.append(run.model_copy(update={"attachments": features.attachments(random, profile, declared)}))
        speaker = writer.in_control
    whole = fitted(scenario.model_copy(update={"runs": runs}), profile)
    assert whole
    return whole
