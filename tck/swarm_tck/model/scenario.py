"""A scenario is data: a swarm, what the user says, and what the model and the tools will do."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from swarm_runtime import Code, ErrorKind, Limits, Media, Message, ModelOptions, Stop, ToolResult, Usage, UserMessage
from swarm_runtime.features import media_features
from swarm_runtime.options import NO_OPTIONS
from swarm_tck.spec import REQUIREMENTS

Way = Literal["sync", "async", "stream", "async-stream"]
WAYS: tuple[Way, ...] = ("sync", "async", "stream", "async-stream")
STREAMED_WAYS: tuple[Way, ...] = ("stream", "async-stream")
Evidence = Literal["codes", "replies", "typed-events"]


if TYPE_CHECKING:
    JsonObject = dict[str, Any]
else:
    JsonObject = dict[str, JsonValue]  # refuses what YAML has and JSON lacks, such as a date


def _known_requirement(requirement: str) -> str:
    if requirement not in REQUIREMENTS:
        raise ValueError(f"{requirement!r} is not a requirement id")
    return requirement


RequirementId = Annotated[str, AfterValidator(_known_requirement)]


class Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)


class Effects(Data):
    """What a tool or hook does when it runs."""

    writes: JsonObject = {}
    """Context values that it sets."""
    appends: JsonObject = {}
    """Items that it adds, in place, to lists in the context."""
    raises: str | None = None
    """The message of an exception that it raises."""


class Call(Effects):
    """One call by the model. Give one of `tool`, `handoff` and `delegate`."""

    tool: str | None = None
    handoff: str | None = None
    delegate: str | None = None
    task: str = ""
    arguments: JsonObject | str = {}
    """An object, or the exact text that the model writes, which may be broken."""
    id: str | None = None
    """By default a fresh one. Empty for a call without an id."""
    returns: str = "The tool has done its work."
    returns_json: JsonObject | None = None
    """In place of `returns`: an object, which the model must get as compact JSON."""
    attachments: list[Media | str] = []
    """Media, and more texts, that follow `returns` in the result."""
    is_error: bool = False
    """The tool returns its text as an error, on purpose."""
    seconds: float = Field(default=0, ge=0, le=5)
    """How long the tool takes when it is awaited. A scenario with such a call is judged on LIFE-12 alone."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if [self.tool, self.handoff, self.delegate].count(None) != 2:
            raise ValueError("give exactly one of tool, handoff and delegate")
        return self

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments, ensure_ascii=False)


class Thought(Data):
    """A block of reasoning, which the provider signs. With no text it is a redacted one."""

    text: str = ""


class Failure(Data):
    """The provider fails in place of this reply, or part of the way through it."""

    kind: Literal["status", "garbage", "hollow", "error", "cut", "cut-late", "drop", "stall", "stall-late"] = "status"
    """`status`: an HTTP error. `garbage`, `hollow`: HTTP 200 with a web page, or with `body` or `{}`.
    `error`: an error after HTTP 200.
    `cut`, `cut-late`: the stream stops after its first text, or just before its end. `drop`: the connection
    breaks. `stall`, `stall-late`: silence, at once or after the first text."""
    status: int = Field(default=400, ge=400, le=599)
    once: bool = False
    """A retry gets the reply. The subject may retry, or fail."""
    echoes_key: bool = False
    cause: ErrorKind | None = None
    """The kind of error that a gateway should report. By default it follows from `kind` and `status`."""
    message: str = "The scripted provider has failed."
    body: str | None = None
    """The exact body of the HTTP error, or the exact event in a stream, with binary data as Latin-1. It holds
    `message`."""
    headers: dict[str, str] = {}
    retry_after: float | None = None
    """The seconds that those headers, or that body, ask the client to wait."""

    @property
    def error_kind(self) -> ErrorKind | None:
        """None where more than one kind is a fair reading."""
        if self.cause or self.kind != "status":
            return self.cause or {"error": ErrorKind.SERVER, "drop": ErrorKind.CONNECTION}.get(self.kind)
        if self.status >= 500:
            return ErrorKind.SERVER
        return {400: ErrorKind.BAD_REQUEST, 401: ErrorKind.AUTHENTICATION, 429: ErrorKind.RATE_LIMIT}.get(self.status)

    @property
    def is_transient(self) -> bool:
        if self.cause:
            return self.cause.transient
        return self.kind != "status" or self.status in (408, 409, 429) or self.status >= 500


class Reply(Data):
    text: str | list[str] = ""
    """A list is sent as separate blocks."""
    calls: list[Call] = []
    reasoning: list[Thought] = []
    layout: Literal["usual", "text-first", "text-last"] = "usual"
    """The usual order is reasoning, text, calls."""
    stop: Stop | None = None
    """By default `tool_calls` or `answer`. When it is given, the subject must report it."""
    usage: Usage | None = None
    """The two totals. Each dialect makes up its own counts for the cache and for reasoning."""
    provider_tool: bool = False
    """The provider has run a tool of its own, such as a search, and the reply has its blocks."""
    failure: Failure | None = None
    awaits_reader: bool = False
    """The stream pauses after each of its first two pieces of text, until the subject has delivered it."""

    @property
    def blocks(self) -> list[str]:
        return [block for block in ([self.text] if isinstance(self.text, str) else self.text) if block]


class Tool(Data):
    name: str
    description: str = "A tool of the conformance kit."
    parameters: JsonObject = {"type": "object", "properties": {}}


class Agent(Data):
    id: str
    instructions: str | None = None
    description: str | None = None
    tools: list[Tool] = []
    handoffs: list[str] = []
    delegates: list[str] = []
    options: ModelOptions = NO_OPTIONS
    on_enter: Effects | None = None
    on_exit: Effects | None = None
    always: Reply | None = None
    """What this agent replies, again and again, once a run's replies are used up."""


class Values(Data):
    public: JsonObject = {}
    internal: JsonObject = {}
    secrets: dict[str, str] = {}


class Facts(Data):
    """What should come of a run, stated by hand. The reference machine is held to it."""

    answer: str | None = None
    code: Code | None = None
    speakers: list[str] | None = None
    """The agent of each request."""
    tools: list[str] | None = None
    """The tools that run."""
    sent: list[str] = []
    """Texts that some request holds."""
    never_sent: list[str] = []

    @field_validator("*", mode="before")
    @classmethod
    def _has_a_value(cls, value: object) -> object:
        """In YAML a bare `answer:` is null, and would switch the check off unseen."""
        if value is None:
            raise ValueError('give a value, such as "" or [], or leave the key out')
        return value


class Run(Data):
    prompt: str | None = "Please help me with my order."
    attachments: list[Media | str] = []
    """Media, and more texts, that follow the prompt in the same message."""
    options: ModelOptions = NO_OPTIONS
    replies: list[Reply] = []
    """In the order that they are asked for, whichever agent asks."""
    context: Values | None = None
    limits: Limits = Limits()
    resume: bool = False
    """Continue the run before this one, from its saved history."""
    history: list[Annotated[Message, Field(discriminator="role")]] = []
    """Start from this history, in the reference runtime's format."""
    cancel: bool = False
    """The caller cancels while the last reply is on its way, or while a slow tool is running."""
    expect: Facts = Facts()


class Delivery(Data):
    """How replies travel. None of it changes their meaning."""

    split: int = Field(default=0, ge=0)
    """Send at most this many bytes at once, and also split inside each character, escape and line end."""
    pause: float = Field(default=0, ge=0, le=1)
    """Seconds between pieces."""
    gzip: bool = False
    interleave: bool = False
    """Alternate the fragments of parallel calls."""
    habit: str = ""
    """One quirk that the dialect knows, or one of its rarer stop reasons."""
    quirks: list[str] = []
    """More quirks, at most one from each of the dialect's axes."""

    @property
    def spelling(self) -> frozenset[str]:
        return frozenset(filter(None, [self.habit, *self.quirks]))


class Scenario(Data):
    format: Literal[1] = 1
    id: str = Field(pattern=r"^[\w./#+@-]+$")
    about: str = ""
    covers: list[RequirementId] = []
    """The requirements that it claims to test. A claim changes no verdict, and a false one is reported."""
    watch: list[Literal["threads", "logs", "afterwards", "event-fields", "usage-details"]] = []
    """What to observe besides the usual, which takes time: the threads that a sync run starts, logs in a run with no
    secret and no failure, what happens just after the end, each field of the reference runtime's events, and the
    counts for the cache and for reasoning."""
    needs: list[Evidence] = []
    """Evidence that a subject must declare, beyond what the script itself shows that it needs."""
    agents: list[Agent] = Field(min_length=1)
    entry: str | None = None
    """By default the first agent."""
    runs: list[Run] = Field(min_length=1)
    concurrent: bool = False
    """The runs go at the same time. Their prompts must differ."""
    refusal: Literal["never", "allowed", "required"] = "never"
    """Whether the subject should refuse to build this swarm."""
    ways: list[Way] = Field(default=list(WAYS), min_length=1)
    delivery: Delivery = Delivery()

    @model_validator(mode="after")
    def _runs_fit_together(self) -> Self:
        if self.runs[0].resume or (self.concurrent and any(run.resume for run in self.runs)):
            raise ValueError("`resume` needs an earlier run that has ended")
        if self.concurrent and len({run.prompt for run in self.runs}) < len(self.runs):
            raise ValueError("concurrent runs are told apart by their prompts, which must differ")
        if "sync" in self.ways and any(run.cancel for run in self.runs):
            raise ValueError("a plain sync run can't be cancelled: list the other `ways`")
        return self

    def replies(self) -> Iterator[Reply]:
        yield from (reply for run in self.runs for reply in run.replies)
        yield from (agent.always for agent in self.agents if agent.always)

    def calls(self) -> Iterator[Call]:
        return (call for reply in self.replies() for call in reply.calls)

    def features(self) -> set[str]:
        """Name what a gateway must declare in order to run this."""
        messages: list[Message] = [message for run in self.runs for message in run.history]
        messages += [UserMessage.of(run.attachments) for run in self.runs if run.attachments]
        messages += [
            ToolResult("", "", "", parts=UserMessage.of(c.attachments).parts) for c in self.calls() if c.attachments
        ]
        options = [each.options for each in self.agents] + [each.options for each in self.runs]
        return media_features(messages).union(*(each.given() for each in options if each))

    def has_slow_tools(self) -> bool:
        return any(call.seconds for call in self.calls())

    def hooks(self) -> list[Effects]:
        return [hook for agent in self.agents for hook in (agent.on_enter, agent.on_exit) if hook]

    def secrets(self) -> list[tuple[str, str]]:
        return [secret for run in self.runs if run.context for secret in run.context.secrets.items()]
