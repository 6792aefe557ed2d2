"""What a run gives when it ends: a result, or an error."""

from dataclasses import dataclass, field
from typing import Any

from swarm_runtime.context import Context
from swarm_runtime.errors import Code
from swarm_runtime.gateway import Stop, Usage
from swarm_runtime.incomplete import note_for, why_incomplete
from swarm_runtime.messages import Message


@dataclass(frozen=True, slots=True)
class DelegateAnswer:
    """All that a delegate answered, however much of it the parent got. `stop` says why it ended."""

    agent: str
    task: str
    answer: str
    stop: Stop = Stop.ANSWER


class RunError(Exception):
    """A run ended without a whole answer.

    `agent` was speaking, and may be a delegate. `history` and `current_agent` resume the conversation.
    `retry_after` is the wait that the provider asked for, in seconds.
    `context`, `usage` and `delegates` are as in a result, and every error that a run raises has them.
    With the code `incomplete_answer`, `answer` is the partial text and `stop` says why it ended.
    """

    def __init__(
        self,
        code: Code,
        detail: str,
        agent: str,
        run_id: str = "",
        current_agent: str = "",
        history: tuple[Message, ...] = (),
        transient: bool = False,
        *,
        retry_after: float | None = None,
        context: Context | None = None,
        usage: Usage | None = None,
        delegates: tuple[DelegateAnswer, ...] = (),
        answer: str = "",
        stop: Stop | None = None,
    ) -> None:
        # With these in `args` the error survives pickling, and the history stays out of its repr.
        super().__init__(code, detail, agent)
        self.code = code
        self.detail = detail
        self.agent = agent
        self.run_id = run_id
        self.current_agent = current_agent
        self.history = history
        self.transient = transient
        self.retry_after = retry_after
        self.context = context
        self.usage = usage
        self.delegates = delegates
        self.answer = answer
        self.stop = stop

    def __str__(self) -> str:
        return f"{self.code} in agent {self.agent!r}: {self.detail}"


@dataclass(frozen=True, slots=True)
class RunResult:
    answer: str
    run_id: str
    current_agent: str
    stop: Stop
    usage: Usage
    history: tuple[Message, ...] = field(repr=False)
    delegates: tuple[DelegateAnswer, ...] = field(repr=False)
    context: Context = field(repr=False, hash=False)
    output: Any = field(default=None, hash=False)
    """The validated answer of an agent with an output type or schema. None if there is none, or if it was refused."""

    def whole_answer(self) -> str:
        """Give the answer, or raise RunError if the model didn't finish it."""
        if self.stop.whole:
            return self.answer
        raise RunError(
            Code.INCOMPLETE_ANSWER,
            why_incomplete(self.stop),
            self.current_agent,
            self.run_id,
            self.current_agent,
            self.history,
            context=self.context,
            usage=self.usage,
            delegates=self.delegates,
            answer=self.answer,
            stop=self.stop,
        )

    def __str__(self) -> str:
        return self.answer if self.stop.whole else self.answer + note_for(self.stop)
