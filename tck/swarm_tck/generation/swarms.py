"""Strategies for swarms, contexts, limits and delivery."""

from typing import TypeVar

from hypothesis import strategies as st

from swarm_runtime import Limits
from swarm_tck.generation.values import object_schemas, texts
from swarm_tck.scenario import Agent, Delivery, Effects, Tool, Values

T = TypeVar("T")

AGENT_IDS = ["alpha", "bravo", "charlie", "delta"]
_TOOL_NAMES = ["lookup", "getOrder", "send-mail", "_v2", "lookup_all"]


def rarely(one_in: int) -> st.SearchStrategy[bool]:
    """Shrinks to False."""
    return st.integers(1, one_in).map(lambda drawn: drawn == one_in)


@st.composite
def _tools(draw: st.DrawFn) -> Tool:
    name = draw(st.sampled_from(_TOOL_NAMES))
    return Tool(name=name, description=f"Does{draw(texts)}work.", parameters=draw(object_schemas()))


def _mostly(strategy: st.SearchStrategy[T], *, most: int) -> st.SearchStrategy[list[T]]:
    """A list that is seldom empty, yet shrinks to empty. `st.lists` is empty too often to make a lively swarm."""
    slot = st.integers(0, 3).flatmap(lambda drawn: st.tuples(strategy) if drawn else st.just(()))
    return st.tuples(*[slot] * most).map(lambda slots: [item for each in slots for item in each])


_hooks = st.sampled_from([None] * 30 + [Effects(raises="No.")] + [Effects(writes={"step": "hooked"}), Effects()] * 8)
_placeholders = st.sampled_from([""] * 30 + [" Use {token}."] + [" In {locale}.", " For {tier}, at {step}."] * 5)
_steps = _mostly(st.integers(1, 2), most=2)
_draft = st.tuples(texts, _placeholders, _mostly(_tools(), most=2), _steps, _steps)


@st.composite
def agents(draw: st.DrawFn, *, hooks: bool) -> list[Agent]:
    drafts = [draw(_draft), *draw(_mostly(_draft, most=len(AGENT_IDS) - 1))]
    made = []
    for number, (text, placeholder, tools, *steps) in enumerate(drafts):
        own = AGENT_IDS[number]
        ahead, below = (sorted({AGENT_IDS[(number + step) % len(drafts)] for step in each} - {own}) for each in steps)
        made.append(
            Agent(
                id=own,
                instructions=f"Act as number {number}.{placeholder}{text}",
                tools=list({tool.name: tool for tool in tools}.values()),
                handoffs=ahead,
                delegates=below,
                on_enter=draw(_hooks) if hooks else None,
                on_exit=draw(_hooks) if hooks else None,
            )
        )
    return made


_context = st.builds(
    lambda locale, tail: Values(
        public={"locale": f"de{locale}"},
        internal={"tier": "internal-gold"},
        secrets={"token": f"hunter-5c1e9a70b2d4{tail}"},
    ),
    texts,
    texts,
)
contexts = rarely(4).flatmap(lambda is_absent: st.none() if is_absent else _context)
limits = st.builds(
    Limits,
    turns=st.sampled_from([10] * 8 + [1, 2, 3, 5]),
    corrections=st.sampled_from([2, 2, 2, 3, 3, 0, 1]),
    delegate_bytes=st.sampled_from([32_000, 64, 65, 66, 67, 500]),
    delegate_depth=st.sampled_from([3, 3, 1, 2]),
)
deliveries = st.just(Delivery()) | st.builds(
    Delivery, split=st.sampled_from([0, 1000, 61, 17]), gzip=rarely(4), interleave=rarely(4)
)
