"""What the machine asks of a driver. An Event is an effect too: pass it on."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from swarm_runtime.context import Context
from swarm_runtime.events import Event
from swarm_runtime.gateway import Gateway, ModelRequest
from swarm_runtime.tools import ToolBridge
from swarm_runtime.topology import Hook


@dataclass(slots=True)
class CallModel:
    """Answered with the ModelReply, or with a piece of its text."""

    gateway: Gateway
    request: ModelRequest


class ReadModel:
    """Answered with the next piece of the open call's text, or with its ModelReply."""


@dataclass(slots=True)
class RunTool:
    bridge: ToolBridge
    name: str
    arguments: dict[str, Any]
    context: Context


@dataclass(slots=True)
class RunHook:
    hook: Hook
    context: Context


Effect: TypeAlias = CallModel | ReadModel | RunTool | RunHook | Event


class Cancel(BaseException):
    """Thrown into the machine to end its run."""
