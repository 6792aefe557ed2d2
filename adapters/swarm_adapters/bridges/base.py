"""The four ways of calling a library, written once. A bridge says how to write the call and how to read its result."""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from swarm_adapters.failures import is_timeout
from swarm_adapters.options import without_unusable
from swarm_runtime import AssistantMessage, ModelReply, ModelRequest, Part

_MEMORY_KEY = "bridge"
_MOST_REMEMBERED = 1000


@dataclass(frozen=True, slots=True)
class BridgeReply(ModelReply):
    has_reason: bool = True
    """The library passed on the provider's reason for ending. A stream that has none may have been cut."""


@dataclass(slots=True)
class LibraryCall:
    """What a finding shows of the library's own interface."""

    steps: list[tuple[str, dict[str, Any]]]
    """Each function with its arguments. A later one is a method of what the one before it gave."""
    imports: Collection[str] = ()
    """The lines that those functions need."""
    result: Any = None


class Variable:
    """Among the arguments of a step, it stands for a value that the reader of a finding must supply."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name


class Bridge(ABC):
    features: Collection[str] = frozenset()
    """The options and media that the library's interface can carry."""
    lacks: Collection[str] = frozenset()
    """What else its interface can't express. The manual's page on bridges lists the names."""
    data_key = ""
    """The key of `provider_data` under which it keeps what must outlast the process, if it keeps any."""
    imports: Collection[str] = ()
    """The lines that import the library's functions, where those are not methods of the model."""
    streaming_arguments: Mapping[str, Any] = {}
    """What makes a call stream, where one function of the library serves both ways."""
    observer: Callable[[LibraryCall], object] | None = None
    """The kit sets this, and is told of each call as it starts."""
    build_again: Callable[[], Any] | None = None
    """The kit sets this too. It calls the subject's `build`."""
    remembers = True
    """The library gets its own message back in the next turn, as the very object that it gave."""

    def __init__(self, **functions: str) -> None:
        """Name the library's function behind each way of calling that it has, as in `complete="invoke"`."""
        self._functions = functions
        vars(self).update({way: None for way in ("complete", "acomplete", "stream", "astream") if way not in functions})
        self._numbers = count()
        self._memory: OrderedDict[int, tuple[Any, list[object]]] = OrderedDict()

    @classmethod
    def of(cls, built: Any, model: str) -> "Bridge":
        """The kit calls this with what a subject's `build` gave, and with the name of the model to ask for."""
        return cls(built)  # type: ignore[call-arg]

    def complete(self, request: ModelRequest) -> BridgeReply:
        with self._calling("complete", request) as (call, arguments):
            call.result = self._complete(arguments)
            return self._read(call.result)

    async def acomplete(self, request: ModelRequest) -> BridgeReply:
        with self._calling("acomplete", request) as (call, arguments):
            call.result = await self._acomplete(arguments)
            return self._read(call.result)

    def stream(self, request: ModelRequest) -> Generator[str | BridgeReply, None, None]:
        with self._calling("stream", request) as (call, arguments), closing(self._stream(arguments)) as pieces:
            for piece in pieces:
                if not isinstance(piece, str):
                    call.result = piece
                elif piece:
                    yield piece
            reply = self._read(call.result)
        yield reply

    async def astream(self, request: ModelRequest) -> AsyncGenerator[str | BridgeReply, None]:
        with self._calling("astream", request) as (call, arguments):
            async with aclosing(self._astream(arguments)) as pieces:
                async for piece in pieces:
                    if not isinstance(piece, str):
                        call.result = piece
                    elif piece:
                        yield piece
            reply = self._read(call.result)
        yield reply

    @abstractmethod
    def _write(self, request: ModelRequest) -> dict[str, Any]:
        """Give the arguments of the library's call."""

    @abstractmethod
    def _read(self, result: Any) -> BridgeReply: ...

    def _steps(self, function: str, arguments: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        """Give the call as its user would write it."""
        if self.imports:
            return [(function, {"model": Variable("model"), **arguments})]
        return [(f"model.{function}", arguments)]

    def _complete(self, arguments: dict[str, Any]) -> Any:
        raise NotImplementedError

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _stream(self, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        """Yield each piece of text, and then the library's whole result."""
        raise NotImplementedError

    def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        raise NotImplementedError

    def _remember(self, own: Any, parts: Iterable[Part]) -> tuple[Part, ...]:
        """Keep the library's message, and mark the parts that were read from it. It need not be JSON."""
        parts = tuple(parts)
        if not self.remembers:
            return parts
        number = next(self._numbers)
        self._memory[number] = own, _contents(parts)
        if len(self._memory) > _MOST_REMEMBERED:
            self._memory.popitem(last=False)
        return tuple(replace(part, provider_data={**(part.provider_data or {}), _MEMORY_KEY: number}) for part in parts)

    def _recall(self, message: AssistantMessage) -> tuple[Any, bool]:
        """Give the library's message for a turn, or None, and say whether the turn is still as it was read.

        The runtime changes a turn that has a broken call, a missing id or a secret.
        """
        number = (message.parts[0].provider_data or {}).get(_MEMORY_KEY, -1) if message.parts else -1
        own, contents = self._memory.get(number, (None, None))
        return own, contents == _contents(message.parts)

    @contextmanager
    def _calling(self, way: str, request: ModelRequest) -> Iterator[tuple[LibraryCall, dict[str, Any]]]:
        arguments = self._write(without_unusable(request))
        # Some libraries take messages out of the list that they are given.
        as_given = {name: list(value) if isinstance(value, list) else value for name, value in arguments.items()}
        if way.endswith("stream"):
            as_given |= self.streaming_arguments
        call = LibraryCall(self._steps(self._functions[way], as_given), self.imports)
        if self.observer:
            self.observer(call)
        try:
            yield call, arguments
        except Exception as error:
            if is_timeout(error):
                raise TimeoutError from error
            raise


def _contents(parts: Iterable[Part]) -> list[object]:
    return [(part.id, part.name, part.arguments) if part.kind == "call" else part.text for part in parts]
