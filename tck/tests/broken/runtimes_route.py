import re
from dataclasses import replace

from toy_habits import OneToolPerTarget, RetellsEarlierTurns
from toy_runtime import Toy

from broken.runtimes import breaks
from swarm_runtime import UserMessage


@breaks("ROUTE-01")
class StripsTheAnswer(Toy):
    def answer(self, talk, reply):
        answer = super().answer(talk, reply)
        return answer if talk.depth else answer.strip()


@breaks("ROUTE-02")
class ListsEveryAgentAsATarget(Toy):
    def routing_specs(self, talk):
        everyone = " ".join(agent.description for agent in self.setup.agents)
        return [replace(spec, description=everyone) for spec in super().routing_specs(talk)]


@breaks("ROUTE-02")
class LeavesTargetsUndescribed(OneToolPerTarget):
    def routing_specs(self, talk):
        return [replace(spec, description="A colleague.") for spec in super().routing_specs(talk)]


@breaks("ROUTE-03")
class ReturnsToTheEntryAfterATool(Toy):
    def act(self, talk, steps):
        is_away = not talk.depth and talk.agent.id != self.setup.entry
        return super().act(talk, steps) or (self.setup.agent(self.setup.entry) if is_away else None)


@breaks("ROUTE-03")
class NamesTheEntryAsCurrent(Toy):
    def play(self):
        return replace(super().play(), agent=self.setup.entry)


@breaks("ROUTE-04")
class KeepsTheOldInstructionsToo(Toy):
    def instructions(self, talk):
        return talk.instructions + super().instructions(talk)


@breaks("ROUTE-04")
class LeavesOldInstructionsInTheHistory(Toy):
    def hand_over(self, talk, successor):
        talk.messages.append(UserMessage(f"The last agent was told: {talk.instructions}"))
        super().hand_over(talk, successor)


@breaks("ROUTE-04")
class OffersTheEntrysToolsToAll(Toy):
    def specs(self, talk):
        tools = {tool.name: tool for tool in (*self.setup.agent(self.setup.entry).tools, *talk.agent.tools)}
        return super().specs(replace(talk, agent=replace(talk.agent, tools=list(tools.values()))))


@breaks("ROUTE-05")
class LosesToolResultsAtAHandoff(RetellsEarlierTurns):
    def retold(self, message):
        return "A tool ran." if message.role == "tool" else super().retold(message)


@breaks("ROUTE-05")
class RepeatsThePromptAtAHandoff(Toy):
    def hand_over(self, talk, successor):
        talk.messages.append(talk.messages[0])
        super().hand_over(talk, successor)


@breaks("ROUTE-05")
class RetellsResultsNewestFirst(RetellsEarlierTurns):
    def hand_over(self, talk, successor):
        results = [message for message in talk.messages if message.role == "tool"]
        talk.messages = [results.pop() if message.role == "tool" else message for message in talk.messages]
        super().hand_over(talk, successor)


@breaks("ROUTE-06")
class HandsOffToAnyKnownAgent(Toy):
    def may_route(self, talk, kind, target):
        is_known = kind == "handoff" and not talk.depth and target in [agent.id for agent in self.setup.agents]
        return is_known or super().may_route(talk, kind, target)


@breaks("ROUTE-06")
class ConfusesTheKindsOfEdge(Toy):
    def may_route(self, talk, kind, target):
        return any(target in targets for targets in self.targets(talk).values())


@breaks("ROUTE-07")
class ChecksOnlyTheEntry(Toy):
    @classmethod
    def check(cls, setup):
        setup.agent(setup.entry)


@breaks("ROUTE-08")
class CollapsesNonLatinIds(OneToolPerTarget):
    @staticmethod
    def slug(target):
        return re.sub(r"[^a-z0-9]", "_", target)
