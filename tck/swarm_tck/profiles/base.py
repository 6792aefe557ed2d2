"""What a provider is, beyond its wire format: where it is, how it takes a key, what it refuses and how it replies."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic_core import to_json

from swarm_runtime import ErrorKind, ModelReply
from swarm_tck.dialects.base import Dialect, expecting
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery, Failure
from swarm_tck.model.wire import BrokenRule, WireRequest
from swarm_tck.profiles.rules.common import Rule
from swarm_tck.profiles.rules.support import Support


@dataclass(frozen=True, slots=True)
class RealError:
    """An error as this provider words it. Each becomes the case `error/NAME`."""

    name: str
    kind: ErrorKind
    status: int
    """200 for one that comes inside a stream, after the first text."""
    message: str
    """The part of the body that a gateway's error must carry."""
    body: object
    """JSON data, or the exact text. For an error inside a stream, the exact text of its events."""
    evidence: str
    headers: Mapping[str, str] = field(default_factory=dict)
    retry_after: float | None = None
    """The seconds that the headers or the body ask for. A client that retries really waits, so keep it to one."""
    is_streamed: bool = True
    """False for an error with HTTP 200 that is the whole body of a plain reply."""

    def failure(self) -> Failure:
        return Failure(
            kind="error" if self.status == 200 else "status",
            status=max(self.status, 400),
            once=self.retry_after is not None,
            cause=self.kind,
            message=self.message,
            body=self.body if isinstance(self.body, str) else to_json(self.body).decode(),
            headers=dict(self.headers),
            retry_after=self.retry_after,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """One provider, on one of the dialects that it serves."""

    name: str
    dialect: Dialect
    model: str
    """A real model's name, since frameworks choose their behaviour by it."""
    hosts: str = ""
    """A pattern for its real hosts, by which a recording is known to be its own."""

    base_path: str = ""
    """What its official SDK takes at the end of its base URL."""
    path: str = ""
    """A pattern for the whole path of a request. With none, any path of the dialect will do."""
    key_headers: tuple[str, ...] = ("authorization",)
    """Any one of these may carry the key. In `authorization` it is a bearer token."""
    other_authorisation: Callable[[HttpRequest, str], bool] = lambda request, key: False
    header_fault: Callable[[HttpRequest], str] = lambda request: ""
    """Says what is wrong with a request's other headers or its query. Recordings lose those, so this is not a rule."""
    sdk_retries: int = 2
    """The official SDK's default, and so a subject's."""

    rules: Sequence[Rule]
    schema_defaults: Sequence[Rule] = ()
    """Rules that it doesn't enforce: it takes such a tool, and changes the meaning of its schema (TOOL-08)."""
    support: Support = field(default_factory=Support)
    reasoning_replay: Literal["nothing", "signature", "signature and text"] = "nothing"
    """What of its reasoning the provider needs back."""
    shows_reasoning: bool = True
    """Its replies can have reasoning."""
    binds_reasoning: bool = False
    """Some of its models refuse a signed block once the instructions, tools or messages before it have changed."""
    placeholder_signatures: tuple[bytes, ...] = ()
    history_needs_tools: bool = False
    """Calls in the history need a tool on offer. An agent with none may send placeholders, or tell them as text."""
    refuses_empty_keys: bool = False
    """It refuses a call that goes back with an empty key in its arguments, so a client may drop that key."""
    needs_filler_turn: bool = False
    """It refuses a user's message straight after a result, so a client may put a short assistant's turn between."""
    filler_models: str = ""
    """A pattern for the models of which that is true. By default, all."""

    always: Mapping[str, str] = field(default_factory=dict)
    """The quirks that each of its replies has, each with its evidence."""
    sometimes: Mapping[str, str] = field(default_factory=dict)
    """The quirks that it is known to send, each with its evidence. A subject that misreads one breaks a MUST."""
    meets_other_quirks: bool = False
    """A subject also meets the dialect's other quirks, as SHOULDs."""
    rare_stops: Sequence[str] | None = None
    """Those of the dialect's rarer stop reasons that it sends. By default, all."""
    call_id: str = ""
    """The format of the ids that it gives to calls, if that is not the dialect's."""
    never_sends: Callable[[ModelReply, bool, Delivery], str] = lambda reply, streamed, delivery: ""
    """Names what the dialect can express of a reply, streamed or not, and this provider never sends."""
    encode_error: Callable[[int, str], HttpResponse] | None = None
    """Writes an error with this status and message, if that is not done as in the dialect."""
    errors: Sequence[RealError] = ()
    echoes_key: str = ""
    """The evidence that its errors may repeat the API key."""

    @property
    def label(self) -> str:
        return f"{self.name} on {self.dialect.name}"

    def serves(self, request: HttpRequest) -> bool:
        return self.dialect.claims(request) and (not self.path or re.fullmatch(self.path, request.path) is not None)

    def is_authorised(self, request: HttpRequest, key: str) -> bool:
        forms = {
            name: (f"Bearer {key}", f"bearer {key}") if name == "authorization" else (key,) for name in self.key_headers
        }
        return any(request.headers.get(name) in forms[name] for name in forms) or self.other_authorisation(request, key)

    def broken_rules(self, request: WireRequest, *, is_foreign: bool = True) -> list[BrokenRule]:
        """`is_foreign` says that no script wrote the open turn."""
        binding = [rule for rule in self.rules if rule.binds(request.model) and (is_foreign or not rule.foreign_only)]
        with expecting(f"a request in the {self.dialect.name} dialect"):
            return [BrokenRule(rule.requirement, rule.text, at) for rule in binding for at in rule.check(request)]

    def paths_of(self, option: str) -> Sequence[str]:
        return self.support.option_paths.get(option) or self.dialect.option_paths.get(option, ())

    def spelled(self, delivery: Delivery) -> Delivery:
        """Add the quirks that it always has, on each axis for which the delivery has none."""
        if not self.always:
            return delivery
        quirks = self.dialect.quirks
        taken = {quirks[name].axis for name in delivery.spelling if name in quirks}
        usual = [name for name in self.always if quirks[name].axis not in taken]
        return delivery.model_copy(update={"quirks": [*delivery.quirks, *usual]})

    def is_own(self, quirk: str) -> bool:
        return quirk in self.always or quirk in self.sometimes or quirk in self.stops

    @property
    def stops(self) -> Sequence[str]:
        return list(self.dialect.rare_stops) if self.rare_stops is None else self.rare_stops

    def cannot(self, reply: ModelReply, streamed: bool, delivery: Delivery) -> str:
        delivery = self.spelled(delivery)
        return self.dialect.encode.cannot(reply, streamed, delivery) or self.never_sends(reply, streamed, delivery)

    def error(self, status: int, message: str) -> HttpResponse:
        return (self.encode_error or self.dialect.encode.error)(status, message)
