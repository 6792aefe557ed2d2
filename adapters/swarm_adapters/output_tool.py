"""Asks for a structured answer as a call to a tool, where a provider can't take the schema itself."""

from dataclasses import replace

from swarm_runtime import ModelReply, ModelRequest, Stop, Text, ToolSpec

_DESCRIPTION = "Give your final answer by calling this, alone, once you have all that you need. Never answer in text."


class OutputTool:
    """`request` offers the tool in place of the schema. Where no call can be forced, the description must do."""

    def __init__(self, request: ModelRequest, *, can_force: bool) -> None:
        options = request.options
        assert options.output_schema is not None
        tools = () if options.tool_choice == "none" else request.tools
        self._name = "final_answer"
        while any(spec.name == self._name for spec in request.tools):
            self._name += "_"
        choice = None
        if can_force:
            choice = "required" if tools else self._name
        self.request = replace(
            request,
            tools=(*tools, ToolSpec(self._name, _DESCRIPTION, options.output_schema)),
            options=replace(options, output_schema=None, tool_choice=choice),
        )

    def answered(self, reply: ModelReply) -> ModelReply:
        """Turn the call into the answer. Beside real calls it has come too early, and the model will be asked again."""
        answers = [call for call in reply.calls if call.name == self._name]
        if not answers:
            return reply
        if len(answers) < len(reply.calls):
            return replace(reply, parts=tuple(part for part in reply.parts if part not in answers))
        thoughts = [part for part in reply.parts if part.kind == "reasoning"]
        stop = Stop.ANSWER if reply.stop.whole else reply.stop
        return replace(reply, parts=(*thoughts, Text(answers[-1].arguments or "{}")), stop=stop)
