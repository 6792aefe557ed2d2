"""Jobs: agents on a queue, which run on a schedule, spawn others and hand their results on."""

from swarm_runtime.jobs.clocks import ManualClock
from swarm_runtime.jobs.definition import Definition, DefinitionError
from swarm_runtime.jobs.intake import IdempotencyError, Intake, UnknownAgentError, WrongKindError
from swarm_runtime.jobs.memory import MemoryQueue
from swarm_runtime.jobs.modes import Mode
from swarm_runtime.jobs.queue import Change, Job, JobAgent, Page, Queue, QueueDownError, RunRecord, Worker
from swarm_runtime.jobs.rules import Jobs

__all__ = [
    "Change", "Definition", "DefinitionError", "IdempotencyError", "Intake", "Job", "JobAgent", "Jobs", "ManualClock",
    "MemoryQueue", "Mode", "Page", "Queue", "QueueDownError", "RunRecord", "UnknownAgentError",
    "Worker", "WrongKindError",
]  # fmt: skip
