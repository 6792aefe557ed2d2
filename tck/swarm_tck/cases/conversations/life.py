"""The lifecycle of a run."""

from itertools import permutations

from swarm_runtime import Limits
from swarm_tck.cases.conversations.secret import CONTEXT
from swarm_tck.cases.fixtures import DESK, DONE, LOOKUP, ODD, SOLO
from swarm_tck.cases.shorthand import Cases, Step, calls, delegate, handoff, lookup, refund
from swarm_tck.model.scenario import Agent, Call, Effects, Failure, Reply, Values

CASES = Cases()
_FOUND = "The parcel is at the depot in Lyon."
_NEXT = "And what about my other order?"
_DOWN = "The database is down."

# Loops and the turn limit.
looking, delegating = calls(lookup()), calls(delegate())
passing = [Agent(id=own, handoffs=[to], always=calls(handoff(to))) for own, to in permutations(["router", "billing"])]
lost = [
    Agent(id="router", delegates=["scout"], always=Reply(text=DONE)),
    Agent(id="scout", tools=[LOOKUP], always=looking),
]
asking = [Agent(id="router", delegates=["scout"], always=delegating), Agent(id="scout", always=Reply(text=_FOUND))]
loops = {
    "tool-loop": ("an agent calls a tool for ever", 10, [Agent(id="router", tools=[LOOKUP], always=looking)], []),
    "handoff-loop": ("two agents hand off to each other for ever", 5, passing, []),
    "looping-delegate": ("a delegate calls a tool for ever", 4, lost, [delegating]),
    "delegation-loop": ("an agent delegates for ever", 5, asking, []),
}
for name, (about, turns, agents, script) in loops.items():
    case = CASES.add(f"life/{name}", about, "LIFE-01 LIFE-02", agents)
    case.run(*script, limits=Limits(turns=turns), code="turn_limit")

case = CASES.add("life/answer-on-last-turn", "the last allowed call answers", "LIFE-02", SOLO)
case.run(lookup("one"), lookup("two"), DONE, limits=Limits(turns=3), answer=DONE)
case.run(DONE, limits=Limits(turns=1), answer=DONE)

case = CASES.add("life/corrections-are-turns", "corrected replies count against the turn limit", "LIFE-02", SOLO)
case.run(Call(tool="lookup"), Call(tool="lookup"), limits=Limits(turns=2), code="turn_limit", speakers="router router")


# Events and hooks.
def hooked(**raising: Effects) -> list[Agent]:
    hooks = ("on_enter", "on_exit")
    return [a.model_copy(update={hook: raising.get(f"{a.id}_{hook}", Effects()) for hook in hooks}) for a in DESK]


boom = Effects(raises="The hook has failed.")
about = "events of a run that completes, and of one that fails"
case = CASES.add("life/events", about, "LIFE-03", DESK, watch=["event-fields"])
case.run(lookup(), delegate(), _FOUND, handoff("billing"), DONE, context=CONTEXT)
case.run(lookup(raises=_DOWN), code="tool_failed")

case = CASES.add("life/hooks", "hooks around a delegation and a handoff", "LIFE-04", hooked())
case.run(delegate(), _FOUND, handoff("billing"), DONE, answer=DONE)

case = CASES.add("life/hooks-on-failure", "a failure inside a delegate exits both agents", "LIFE-04", hooked())
case.run(delegate(), lookup(raises=_DOWN), code="tool_failed")

case = CASES.add("life/enter-hook-raises", "a delegate's enter hook raises", "LIFE-04", hooked(scout_on_enter=boom))
case.run(delegate(), code="hook_failed", speakers="router")

about = "an exit hook raises: after the answer, at a handoff, and after a failure"
case = CASES.add("life/exit-hook-raises", about, "LIFE-04 LIFE-03", hooked(router_on_exit=boom), watch=["event-fields"])
case.run(DONE, code="hook_failed")
case.run(handoff("billing"), code="hook_failed", speakers="router")
case.run(lookup(raises=_DOWN), code="tool_failed")

# Resuming a conversation.
case = CASES.add("life/resume", "a conversation goes on over three runs", "LIFE-05 WIRE-03", SOLO)
case.run(calls(lookup(), text="Let me look that up."), ODD)
case.run("That one was delivered in May.", prompt=_NEXT, resume=True, sent=[ODD, "my other order?"])
case.run(DONE, prompt=_NEXT, resume=True, answer=DONE)

about = "the agent that took over speaks in the next run"
case = CASES.add("life/resume-after-handoff", about, "LIFE-05 ROUTE-03", DESK)
case.run(delegate(), _FOUND, handoff("billing"), "Billing here, at your service.")
case.run(refund(), DONE, prompt=_NEXT, resume=True, speakers="billing billing", sent=[_FOUND])

batch = calls(lookup("one"), lookup("two", raises=_DOWN), lookup("three"))
broken_off = {
    "tool-failure": ("a tool raised in mid-batch", "tool_failed", [batch]),
    "delegate-failure": ("a delegate failed", "tool_failed", [calls(delegate()), calls(lookup(raises=_DOWN))]),
    "model-failure": ("the provider failed", "model_failed", [calls(lookup()), Reply(failure=Failure())]),
    "invalid-output": ("corrections ran out", "corrections_exhausted", [calls(Call(tool="no.such tool"))]),
}
for name, (about, code, script) in broken_off.items():
    case = CASES.add(f"life/resume-{name}", f"resuming after {about}", "LIFE-06 WIRE-01", DESK)
    case.run(*script, limits=Limits(corrections=0), code=code)
    case.run(DONE, prompt=_NEXT, resume=True, speakers="router", never_sent=[_DOWN])

case = CASES.add("life/resume-cancelled", "resuming after a cancel", "LIFE-06", SOLO, ways=["stream", "async-stream"])
case.run(lookup("one"), calls(lookup("two"), text="One moment, please."), cancel=True, code="cancelled")
case.run(DONE, prompt=_NEXT, resume=True, sent=["The record of one"])

# Runs are kept apart.
about = "a second run starts with no history, agent or context of the first"
case = CASES.add("life/runs-in-turn", about, "LIFE-07", DESK)
steps: list[Step] = [lookup("the first user", writes={"note": "mine"}), handoff("billing"), "Goodbye, first user."]
case.run(*steps, context=Values(public={"user": "first"}))
case.run(lookup("the second user"), DONE, prompt=_NEXT, speakers="router router", never_sent=["the first user"])

case = CASES.add("life/same-request-again", "the same request gets a new reply", "LIFE-07", SOLO)
case.run("It is in the depot.", answer="It is in the depot.")
case.run(DONE, answer=DONE)

case = CASES.add("life/fresh-budgets", "turns and corrections are counted anew", "LIFE-07", SOLO)
for _ in range(2):
    case.run(Call(tool="lookup"), DONE, limits=Limits(turns=2, corrections=1), answer=DONE)

case = CASES.add("life/runs-at-once", "three runs of one swarm at the same time", "LIFE-07", DESK, concurrent=True)
for name in ("Ada", "Bo", "Cyril"):
    case.run(
        calls(lookup(f"order of {name}"), text=f"One moment please, {name}."),
        handoff("billing"),
        f"Goodbye for now, {name}.",
        prompt=f"This is {name} writing.",
        context=Values(public={"user": name}),
        answer=f"Goodbye for now, {name}.",
    )

# The provider's errors.
for status in (400, 401, 404, 429, 500, 503):
    about = f"the provider answers HTTP {status} after a tool has run"
    case = CASES.add(f"life/http-{status}", about, "LIFE-08 ERROR-01", SOLO)
    case.run(lookup(), Reply(failure=Failure(status=status)), code="model_failed", tools="lookup")

case = CASES.add("life/http-500-once", "one HTTP 500: a retry must not run the tool again", "LIFE-08", SOLO)
case.run(lookup(), Reply(text=DONE, failure=Failure(status=500, once=True)), tools="lookup")

# Endings.
hasty = Limits(model_timeout=0.06)
case = CASES.add("life/timeout", "the provider never answers", "LIFE-09 WIRE-09", SOLO)
case.run(Reply(text=DONE, failure=Failure(kind="stall")), limits=hasty, code="model_timeout")

case = CASES.add("life/timeout-in-stream", "the stream falls silent", "LIFE-09", SOLO, ways=["stream"])
case.run(Reply(text=DONE, failure=Failure(kind="stall-late")), limits=hasty, code="model_timeout")

case = CASES.add("life/quiet-after-end", "nothing follows an answer", "LIFE-10", SOLO, watch=["afterwards"])
case.run(lookup(), DONE)

case = CASES.add("life/quiet-after-failure", "nothing follows a failure", "LIFE-10", SOLO, watch=["afterwards"])
case.run(Reply(failure=Failure()), code="model_failed")

about = "a cancel while a tool call is on its way"
case = CASES.add(
    "life/cancel", about, "LIFE-10 LIFE-03", SOLO, ways=["async", "stream", "async-stream"], watch=["event-fields"]
)
case.run(calls(lookup(), text="One moment, please."), cancel=True, code="cancelled", tools="")

about = "a sync run with tools and a delegate starts no thread"
case = CASES.add("life/calling-thread", about, "LIFE-11", DESK, ways=["sync"], watch=["threads"])
case.run(calls(lookup("one"), lookup("two")), delegate(), _FOUND, DONE)

about = "a sync run of one agent with tools starts no thread"
case = CASES.add("life/calling-thread-alone", about, "LIFE-11", SOLO, ways=["sync"], watch=["threads"])
case.run(calls(lookup("one"), lookup("two")), DONE)

case = CASES.add("life/cancel-in-tool", "a cancel while an async tool is running", "LIFE-12", SOLO, ways=["async"])
case.run(lookup(seconds=1), DONE, cancel=True)

case = CASES.add("life/sibling-fails", "a tool raises while a slow one is running", "LIFE-12", SOLO, ways=["async"])
case.run(calls(lookup("one", seconds=0.1), lookup("two", raises=_DOWN)))
