"""Habits of real frameworks, each of which the contract allows."""

import json
from dataclasses import replace
from itertools import groupby

from toy_runtime import TASK, InvalidCallError, RunFailedError, Toy, object_of

from swarm_runtime import ToolSpec, UserMessage


class OneToolPerTarget(Toy):
    @staticmethod
    def slug(target):
        return target if target.isascii() else target.encode().hex()

    @classmethod
    def handoff_call(cls, target):
        return f"transfer_to_{cls.slug(target)}", {}

    @classmethod
    def delegate_call(cls, target, task):
        return f"ask_{cls.slug(target)}", {"task": task}

    def routes(self, talk):
        targets = self.targets(talk)
        return {self.handoff_call(to)[0]: ("handoff", to) for to in targets["handoff"]} | {
            self.delegate_call(to, "")[0]: ("delegate", to) for to in targets["delegate"]
        }

    def routing_specs(self, talk):
        return [
            ToolSpec(name, self.setup.agent(to).description, object_of(TASK if kind == "delegate" else {}))
            for name, (kind, to) in self.routes(talk).items()
        ]

    def route(self, talk, name, arguments):
        if name not in (routes := self.routes(talk)):
            raise InvalidCallError(f"There is no {self.hide(name)}. Try: {', '.join(routes)}.")
        return routes[name]


class DropsTransferCalls(Toy):
    def hand_over(self, talk, successor):
        *earlier, turn, _ = talk.messages
        said = replace(turn, parts=tuple(part for part in turn.parts if part.kind == "text"))
        talk.messages = earlier + [said, UserMessage("Go on.")] * bool(said.text)
        super().hand_over(talk, successor)


class RetellsEarlierTurns(Toy):
    def hand_over(self, talk, successor):
        talk.messages = [m if m.role == "user" else UserMessage(self.retold(m)) for m in talk.messages]
        super().hand_over(talk, successor)

    def retold(self, message):
        if message.role == "tool":
            return f"For context: `{message.name}` returned { ({'result': message.content}) }"
        called = [f"called `{call.name}` with {call.arguments}" for call in message.calls]
        return f"For context: [{message.agent}] said: {message.text} {' '.join(called)}"


class SendsResultsInReverse(Toy):
    def messages(self, talk):
        groups = groupby(super().messages(talk), lambda message: message.role == "tool")
        return [message for are_results, group in groups for message in list(group)[:: -1 if are_results else 1]]


class RemovesOpenCalls(Toy):
    def close_open_calls(self, talk):
        pruned = [
            replace(m, parts=tuple(p for p in m.parts if p not in talk.open_calls)) if m.role == "assistant" else m
            for m in talk.messages
        ]
        talk.messages = [m for m in pruned if m.role != "assistant" or m.text or m.calls]
        talk.open_calls = []


class AddsToInstructions(Toy):
    def instructions(self, talk):
        return f"You are part of a team.\n\n{super().instructions(talk)}\n\nYour internal name is {talk.agent.id}."


class SparesTheLastTurnsCalls(Toy):
    def act(self, talk, steps):
        if self.turns == self.limits.turns:
            raise RunFailedError("turn_limit", talk.agent)
        return super().act(talk, steps)


class WrapsResults(Toy):
    def messages(self, talk):
        return [
            replace(m, content=json.dumps({"result": m.content})) if m.role == "tool" else m
            for m in super().messages(talk)
        ]


class IntroducesTheTask(Toy):
    def inner_talk(self, talk, agent, task):
        return super().inner_talk(talk, agent, f"A colleague asks:\n{task}\nBe brief.")


class ExplainsCorrectionsAsTheUser(Toy):
    def correct(self, talk, steps):
        super().correct(talk, steps)
        talk.messages.append(UserMessage("Fix the errors and try again."))


class KeepsDelegatesTextToItself(Toy):
    def deliver(self, talk, text):
        if not talk.depth:
            super().deliver(talk, text)


class ChecksInstructionsBeforeEntering(Toy):
    def entered(self, talk):
        self.instructions(talk)
        return super().entered(talk)


class GivesLittleEvidence(Toy):
    evidence = ()
