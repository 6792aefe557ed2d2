from .harness.reference import KitBridge as KitBridge, ReferenceRunner as ReferenceRunner, view_of as view_of
from .model.runner import AgentSetup as AgentSetup, Job as Job, KitTool as KitTool, Outcome as Outcome, Setup as Setup
from .subjects.base import Endpoint as Endpoint
from .subjects.conversation import (
    CommandSubject as CommandSubject,
    GatewaySubject as GatewaySubject,
    ProxySubject as ProxySubject,
    RuntimeSubject as RuntimeSubject,
)
from .subjects.fanout import (
    Entry as Entry,
    FanoutAgent as FanoutAgent,
    FanoutSetup as FanoutSetup,
    FanoutSubject as FanoutSubject,
    RouterSetup as RouterSetup,
    Step as Step,
    StepOutcome as StepOutcome,
)
from .subjects.jobs import (
    JobMode as JobMode,
    JobRun as JobRun,
    JobRunner as JobRunner,
    JobSetup as JobSetup,
    JobSubject as JobSubject,
)
