"""A conformance kit for LLM provider adapters and multi-agent runtimes. Load it with `pytest -p swarm_tck`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarm_tck.command import CommandSubject as CommandSubject
    from swarm_tck.fanout import Entry as Entry
    from swarm_tck.fanout import FanoutAgent as FanoutAgent
    from swarm_tck.fanout import FanoutSetup as FanoutSetup
    from swarm_tck.fanout import FanoutSubject as FanoutSubject
    from swarm_tck.fanout import RouterSetup as RouterSetup
    from swarm_tck.fanout import Step as Step
    from swarm_tck.fanout import StepOutcome as StepOutcome
    from swarm_tck.jobs import JobMode as JobMode
    from swarm_tck.jobs import JobRun as JobRun
    from swarm_tck.jobs import JobRunner as JobRunner
    from swarm_tck.jobs import JobSetup as JobSetup
    from swarm_tck.jobs import JobSubject as JobSubject
    from swarm_tck.reference import KitBridge as KitBridge
    from swarm_tck.reference import ReferenceRunner as ReferenceRunner
    from swarm_tck.reference import view_of as view_of
    from swarm_tck.runner import AgentSetup as AgentSetup
    from swarm_tck.runner import Job as Job
    from swarm_tck.runner import KitTool as KitTool
    from swarm_tck.runner import Outcome as Outcome
    from swarm_tck.runner import Setup as Setup
    from swarm_tck.subjects import Endpoint as Endpoint
    from swarm_tck.subjects import GatewaySubject as GatewaySubject
    from swarm_tck.subjects import RuntimeSubject as RuntimeSubject

pytest_plugins = ["swarm_tck.plugin"]

# Public names load on first use, so that `pytest --help` pays for none of them.
_MODULES = {
    "command": ["CommandSubject"],
    "fanout": ["Entry", "FanoutAgent", "FanoutSetup", "FanoutSubject", "RouterSetup", "Step", "StepOutcome"],
    "jobs": ["JobMode", "JobRun", "JobRunner", "JobSetup", "JobSubject"],
    "reference": ["KitBridge", "ReferenceRunner", "view_of"],
    "runner": ["AgentSetup", "Job", "KitTool", "Outcome", "Setup"],
    "subjects": ["Endpoint", "GatewaySubject", "RuntimeSubject"],
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"swarm_tck.{module}"), name)
    raise AttributeError(f"module 'swarm_tck' has no attribute {name!r}")
