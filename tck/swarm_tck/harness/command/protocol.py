"""The messages, one JSON object to a line. An answer carries the `id` of what it answers."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from swarm_runtime import ErrorKind, Message, ModelOptions, Part, Stop, Usage
from swarm_runtime.history import unused_parts
from swarm_runtime.options import OPTION_NAMES
from swarm_tck.model.lacks import Lack
from swarm_tck.model.scenario import Data
from swarm_tck.subjects.base import Endpoint


class Start(Data):
    """The kit's first line. Answer with `ready`."""

    type: Literal["start"] = "start"
    id: int = 0
    protocol: Literal[1] = 1
    endpoint: Endpoint


class ToolDefinition(Data):
    name: str
    description: str
    parameters: dict[str, Any]


class Ask(Data):
    """One model call; several may be open at once. Answer with `reply` or `error`, after any `text` for a stream."""

    type: Literal["complete", "stream"]
    id: int
    instructions: str
    messages: tuple[Annotated[Message, Field(discriminator="role")], ...]
    tools: list[ToolDefinition]
    timeout: float
    options: ModelOptions | None = None
    """Left out if none is set, as is each option that isn't, and `parts` in a message with no media."""

    def line(self) -> str:
        unused: dict[str, Any] = {"messages": unused_parts(self.messages), "options": True}
        if self.options:
            unused["options"] = set(OPTION_NAMES) - self.options.given().keys()
        return self.model_dump_json(exclude=unused)


class Cancel(Data):
    """Abort that call and close its connection. It needs no answer."""

    type: Literal["cancel"] = "cancel"
    id: int


class Ready(Data):
    type: Literal["ready"]
    id: int = 0
    methods: list[Literal["complete", "stream"]] = Field(min_length=1)
    features: list[str] = []
    """The options and media that it can carry, by the names of a Python gateway's `features`."""
    lacks: list[Lack] = []
    """For a bridge to a library, what that library's interface can't express."""
    versions: dict[str, str] = {}
    """The versions of its language and its libraries, by name, for the report."""


class LibraryCall(Data):
    """A bridge's own call of its library, which a finding shows."""

    source: str
    """The call, in the bridge's own language."""
    result: Any = None


class TextPiece(Data):
    type: Literal["text"]
    id: int
    text: str


class Reply(Data):
    type: Literal["reply"]
    id: int
    parts: tuple[Annotated[Part, Field(discriminator="kind")], ...]
    stop: Stop
    usage: Usage | None = None
    library: LibraryCall | None = None


class Error(Data):
    type: Literal["error"]
    id: int
    message: str
    transient: bool = False
    """The same call may succeed later."""
    kind: ErrorKind | None = None
    status: int | None = None
    retry_after: float | None = None
    """The seconds that the provider asked to wait."""
    library: LibraryCall | None = None


Said = Ready | TextPiece | Reply | Error
SAID: TypeAdapter[Said] = TypeAdapter(Annotated[Said, Field(discriminator="type")])


class Protocol(Data):
    """Each line is one of these."""

    kit_to_subject: Start | Ask | Cancel
    subject_to_kit: Said
