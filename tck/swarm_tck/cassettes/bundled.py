"""The kit's own cassettes: the plain replies of the five core areas, for each dialect."""

from dataclasses import dataclass
from pathlib import Path

from swarm_tck.cassettes import files
from swarm_tck.dialect import Dialect, WireError, json_object
from swarm_tck.documents import DocumentError
from swarm_tck.errors import KitError
from swarm_tck.http import HttpResponse
from swarm_tck.record import Record
from swarm_tck.scenario import Scenario
from swarm_tck.trial import Trial
from swarm_tck.wire import WireReply, WireRequest

_CORE_AREAS = ("route/", "deleg/", "secret/", "correct/", "tool/")
_LONGEST_TEXT = 20_000
_MOST_TOOLS = 20
_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "bundled_cassettes"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1] / "cassettes"
_REMEDY = "Reinstall swarm-tck, or in a checkout run `swarm-tck rerecord`"


def path_of(scenario: Scenario, dialect: Dialect, root: Path | None = None) -> Path:
    return (root or ROOT) / dialect.name / f"{scenario.id}.json"


def require_folder(dialect: Dialect) -> None:
    if not (ROOT / dialect.name).is_dir():
        raise KitError(f"the cassettes in {ROOT / dialect.name} are missing. {_REMEDY}")


def has_cassette(scenario: Scenario, dialect: Dialect) -> bool:
    """Transport faults, huge cases, and what the dialect can only stream come from the encoder instead."""
    if not scenario.id.startswith(_CORE_AREAS) or "sync" not in scenario.ways:
        return False
    if any(len(agent.tools) > _MOST_TOOLS for agent in scenario.agents):
        return False
    sample = Trial(scenario, "sync", dialect, "")
    replies = list(scenario.replies())
    return bool(replies) and not any(
        (reply.failure and reply.failure.kind != "status")
        or any(len(text) > _LONGEST_TEXT for text in (*reply.blocks, *(call.returns for call in reply.calls)))
        or dialect.cannot(sample.wire_reply(reply, sample.current), streamed=False, delivery=scenario.delivery)
        for reply in replies
    )


@dataclass(frozen=True, slots=True)
class Cassette:
    """Serves its replies in order to requests that don't ask for a stream."""

    path: Path
    responses: list[HttpResponse]

    def response(self, trial: Trial, record: Record, request: WireRequest, wire: WireReply) -> HttpResponse | None:
        if request.stream:
            return None
        earlier = trial.records[: trial.records.index(record)]
        position = sum(len(each.run.replies) for each in earlier) + record.served - 1
        reply = record.exchanges[-1].reply
        try:
            response = self.responses[position]
            recorded = trial.dialect.read_reply(response)
        except (IndexError, WireError) as error:
            raise DocumentError(self.path, f"reply {position + 1} can't be read: {error}. {_REMEDY}") from None
        # A changed reply would be blamed on the subject.
        if bool(recorded.error) != bool(reply and reply.failure) or not (
            recorded.error or _gist(recorded) == _gist(wire)
        ):
            raise DocumentError(self.path, f"reply {position + 1} is not the scenario's. {_REMEDY}")
        return response


def _gist(reply: WireReply) -> object:
    return reply.text, reply.stop, [(call.name, json_object(call.text)) for call in reply.calls]


def load(scenario: Scenario, dialect: Dialect) -> Cassette:
    path = path_of(scenario, dialect)
    try:
        return Cassette(path, [interaction.response for interaction in files.read(path)])
    except DocumentError as error:
        raise KitError(f"{error}. {_REMEDY}") from None
