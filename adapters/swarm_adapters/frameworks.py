"""What the gateways on frameworks share, since any provider may stand behind one."""

from swarm_adapters.support import is_transient
from swarm_runtime import Message, ModelRequest

LONGEST_ID = 40
MALFORMED_REASONS = (
    "malformed_function_call",
    "malformed_model_output",
    "malformed_tool_use",
    "schema_enforcement_failed",
)


def without_blank_turns(request: ModelRequest) -> list[Message]:
    """Some providers refuse a turn that says nothing."""
    return [each for each in request.messages if each.role != "assistant" or each.calls or each.text.strip()]


def seems_transient(error: Exception) -> bool:
    """Whether our own flag, or the HTTP status, says that the same call may succeed later."""
    return getattr(error, "transient", False) or is_transient(getattr(error, "status_code", None) or 0)
