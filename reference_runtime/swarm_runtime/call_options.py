"""Decides the options of each model call, from the agent's own and the run's."""

from dataclasses import replace

from swarm_runtime.options import NO_OPTIONS, ModelOptions
from swarm_runtime.output import OutputReader
from swarm_runtime.topology import Topology


class CallOptions:
    """There is one for each conversation: the run's own, and each delegate's.

    A forced tool choice holds until the model has made a valid call, and is `auto` after that, so the run can end.
    """

    def __init__(self, topology: Topology, for_run: ModelOptions = NO_OPTIONS) -> None:
        self._topology, self._for_run = topology, for_run
        self._reader = None if for_run.output_schema is None else OutputReader(for_run.output_schema)
        self._have_called: set[str] = set()

    def for_delegate(self) -> "CallOptions":
        """The run's schema and forced choice are about its own answer, so a delegate doesn't get them."""
        inherited = self._for_run
        if inherited:
            choice = None if inherited.forces_a_call else inherited.tool_choice
            inherited = replace(inherited, output_schema=None, tool_choice=choice)
        return CallOptions(self._topology, inherited)

    def of(self, agent: str) -> ModelOptions:
        options = self._topology.options[agent].updated(self._for_run)
        if options.forces_a_call:
            is_met = self._have_called if self._for_run.forces_a_call else agent in self._have_called
            if is_met:
                return replace(options, tool_choice="auto")
        return options

    def reader(self, agent: str) -> OutputReader | None:
        return self._reader or self._topology.readers.get(agent)

    def note_call(self, agent: str) -> None:
        self._have_called.add(agent)
