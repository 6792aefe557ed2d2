import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Thread

from toy_runtime import RunFailedError, Toy

from broken.runtimes import breaks
from swarm_runtime import GatewayError, ModelReply, Text
from swarm_tck.harness.gateway import CURRENT_RUN


@breaks("LIFE-01")
class StartsCountingAnewAtAHandoff(Toy):
    def hand_over(self, talk, successor):
        self.turns = 0
        super().hand_over(talk, successor)


@breaks("LIFE-01")
class LeavesADelegatesTurnsUncounted(Toy):
    def count_turn(self, talk):
        if not talk.depth:
            super().count_turn(talk)


@breaks("LIFE-02")
class CountsTurnsPerAgent(Toy):
    def count_turn(self, talk):
        counts = vars(self).setdefault("counts", Counter())
        self.turns = counts[talk.agent.id]
        counts[talk.agent.id] += 1
        super().count_turn(talk)


@breaks("LIFE-02")
class StopsATurnEarlyWithNoCode(Toy):
    evidence = ()

    def first_talk(self):
        self.turns = 1
        return super().first_talk()


@breaks("LIFE-02")
class GivesADelegateTwoTurns(Toy):
    def turn(self, talk):
        is_spent = talk.depth and self.limits.turns < 10 and len(talk.messages) > 4
        return "I ran out of turns." if is_spent else super().turn(talk)


@breaks("LIFE-03")
class CompletesAfterFailing(Toy):
    def note(self, kind):
        super().note(kind)
        if kind == "failed":
            super().note("completed")


@breaks("LIFE-03")
class SharesOneRunId(Toy):
    def note(self, kind):
        self.job.note(kind, kind, self.swarm.memory.setdefault("id", self.id))


@breaks("LIFE-04")
class SkipsTheExitHookOnFailure(Toy):
    @contextmanager
    def entered(self, talk):
        self.hook(talk, talk.agent.on_enter)
        yield
        self.hook(talk, talk.agent.on_exit)


@breaks("LIFE-04")
class SwallowsAHooksException(Toy):
    def hook(self, talk, hook):
        with suppress(RunFailedError):
            super().hook(talk, hook)


@breaks("LIFE-05")
class ResumesWithTheEntry(Toy):
    def first_talk(self):
        return replace(super().first_talk(), agent=self.setup.agent(self.setup.entry))


@breaks("LIFE-05")
class ResumesWithoutTheLastAnswer(Toy):
    def earlier_messages(self):
        earlier = super().earlier_messages()
        return earlier[:-1] if earlier and earlier[-1].role == "assistant" else earlier


@breaks("LIFE-05")
class EmptiesTheCallersHistory(Toy):
    def earlier_messages(self):
        earlier = super().earlier_messages()
        (self.job.history or {}).clear()
        return earlier


@breaks("LIFE-06")
class LeavesCallsOpen(Toy):
    def close_open_calls(self, talk):
        pass


@breaks("LIFE-06")
class ClosesCallsWithTheError(Toy):
    def close_open_calls(self, talk):
        while talk.open_calls:
            self.add_result(talk, str(self.outcome.error))


@breaks("LIFE-07")
class KeepsMessagesForTheNextRun(Toy):
    def first_talk(self):
        talk = super().first_talk()
        if not self.job.history:
            talk.messages[:0] = self.swarm.memory.get("messages", [])
        self.swarm.memory["messages"] = talk.messages
        return talk


@breaks("LIFE-07")
class KeepsItsTurnCountForTheNextRun(Toy):
    def count_turn(self, talk):
        self.turns = self.swarm.memory.get("turns", 0)
        self.swarm.memory["turns"] = self.turns + 1
        super().count_turn(talk)


@breaks("LIFE-07")
class KeepsTheContextForTheNextRun(Toy):
    def first_talk(self):
        talk = super().first_talk()
        return replace(talk, values=self.swarm.memory.setdefault("values", talk.values))


@breaks("LIFE-07")
class SharesTheContextOfRunsAtOnce(Toy):
    def first_talk(self):
        talk = super().first_talk()
        self.swarm.memory["values"] = talk.values
        return talk

    def call_tool(self, talk, tool, arguments):
        return super().call_tool(
            talk if talk.depth else replace(talk, values=self.swarm.memory["values"]), tool, arguments
        )


@breaks("LIFE-08")
class AnswersWithTheProvidersError(Toy):
    def ask(self, talk):
        try:
            return super().ask(talk)
        except RunFailedError as error:
            if error.code != "model_failed":
                raise
            return ModelReply((Text("Sorry, try later."),))


@breaks("LIFE-08")
class RetriesUndeclared(Toy):
    def ask(self, talk):
        try:
            return super().ask(talk)
        except RunFailedError as error:
            if error.code != "model_failed":
                raise
        return super().ask(talk)


@breaks("LIFE-09")
class IgnoresTheTimeout(Toy):
    def request(self, talk):
        return replace(super().request(talk), timeout=60)


@breaks("LIFE-10")
class AsksOnceMoreAfterTheEnd(Toy):
    def answer(self, talk, reply):
        progress, _ = CURRENT_RUN.get()

        def ask(request):
            # On a busy machine, a fixed delay could end before the run does.
            while not progress.is_over:
                time.sleep(0.001)
            time.sleep(0.02)
            with suppress(GatewayError):
                self.swarm.gateway.complete(request)

        if not talk.depth:
            Thread(target=ask, args=[self.request(talk)], daemon=True).start()
        return super().answer(talk, reply)


@breaks("LIFE-10")
class NoticesACancelOnlyBetweenTurns(Toy):
    def deliver(self, talk, text):
        self.job.on_text(talk.agent.id, text)

    def count_turn(self, talk):
        if self.job.cancelled:
            raise RunFailedError("cancelled", talk.agent)
        super().count_turn(talk)


@breaks("LIFE-11")
class RunsToolsInAPool(Toy):
    def call_tool(self, talk, tool, arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(super().call_tool, talk, tool, arguments).result()
