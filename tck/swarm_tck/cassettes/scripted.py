"""Records the bundled cassettes: a bundled gateway and its official SDK, against the scripted provider."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from swarm_tck import scenarios
from swarm_tck.cassettes import bundled, files
from swarm_tck.errors import KitError
from swarm_tck.judge import judge
from swarm_tck.stage import Stage
from swarm_tck.subjects import RuntimeSubject
from swarm_tck.suite import Settings


def record(subject: RuntimeSubject, root: Path) -> Iterator[Path]:
    """Write each cassette of the subject's dialect, and delete those that no scenario uses."""
    written = set()
    with closing(Stage(subject, Settings())) as stage:
        stage.start()
        for scenario in scenarios.fixed(stage.dialect):
            if not bundled.has_cassette(scenario, stage.dialect):
                continue
            stage.play(trial := stage.trial(scenario, "sync"))
            stage.provider.close(trial)
            if judge(subject, trial).findings:
                raise KitError(f"{subject.name} fails {scenario.id}, so it can't record it")
            interactions = [
                files.Interaction(e.http, e.response) for each in trial.records for e in each.exchanges if e.response
            ]
            files.write(path := bundled.path_of(scenario, stage.dialect, root), interactions, "scripted")
            written.add(path)
            yield path
    for path in set((root / subject.dialect).glob("*/*.json")) - written:
        path.unlink()
