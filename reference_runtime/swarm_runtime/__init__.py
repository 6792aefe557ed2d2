"""A multi-agent runtime, and the reference that swarm-tck judges others by."""

from swarm_runtime import events
from swarm_runtime.async_driver import AsyncRunStream
from swarm_runtime.context import Context
from swarm_runtime.errors import Code, InvalidInputError
from swarm_runtime.events import Event, EventSink
from swarm_runtime.features import FEATURES
from swarm_runtime.functions import FunctionTool, tools_of
from swarm_runtime.gateway import ErrorKind, Gateway, GatewayError, ModelReply, ModelRequest, Stop, Usage
from swarm_runtime.history import dump_history, load_history
from swarm_runtime.limits import Limits
from swarm_runtime.media import Media
from swarm_runtime.messages import AssistantMessage, Message, Part, Reasoning, Text, ToolCall, ToolResult, UserMessage
from swarm_runtime.options import ModelOptions
from swarm_runtime.redaction import Redactor
from swarm_runtime.result import DelegateAnswer, RunError, RunResult
from swarm_runtime.swarm import Swarm
from swarm_runtime.sync_driver import RunStream
from swarm_runtime.tools import ArgumentError, ToolBridge, ToolError, ToolSpec
from swarm_runtime.topology import Agent

__all__ = [
    "FEATURES",
    "Agent",
    "ArgumentError",
    "AssistantMessage",
    "AsyncRunStream",
    "Code",
    "Context",
    "DelegateAnswer",
    "ErrorKind",
    "Event",
    "EventSink",
    "FunctionTool",
    "Gateway",
    "GatewayError",
    "InvalidInputError",
    "Limits",
    "Media",
    "Message",
    "ModelOptions",
    "ModelReply",
    "ModelRequest",
    "Part",
    "Reasoning",
    "Redactor",
    "RunError",
    "RunResult",
    "RunStream",
    "Stop",
    "Swarm",
    "Text",
    "ToolBridge",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "ToolSpec",
    "Usage",
    "UserMessage",
    "dump_history",
    "events",
    "load_history",
    "tools_of",
]  # fmt: skip
