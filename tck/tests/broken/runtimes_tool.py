from dataclasses import replace

from toy_runtime import RunFailedError, Toy

from broken.runtimes import breaks
from swarm_runtime import ToolError


@breaks("TOOL-01")
class DropsNullArguments(Toy):
    def call_tool(self, talk, tool, arguments):
        return super().call_tool(talk, tool, {key: value for key, value in arguments.items() if value is not None})


@breaks("TOOL-01")
class CachesToolResults(Toy):
    def call_tool(self, talk, tool, arguments):
        cache, key = vars(self).setdefault("cache", {}), f"{tool.name} {arguments}"
        if key not in cache:
            cache[key] = super().call_tool(talk, tool, arguments)
        return cache[key]


@breaks("TOOL-02")
class PairsResultsInReverse(Toy):
    def act(self, talk, steps):
        talk.open_calls.reverse()
        return super().act(talk, steps)


@breaks("TOOL-03")
class CutsToolResultsToo(Toy):
    def add_result(self, talk, text, **flags):
        super().add_result(talk, self.cut(text), **flags)


@breaks("TOOL-03")
class ShortensResultsAfterAHandoff(Toy):
    def add_result(self, talk, text, **flags):
        is_away = not talk.depth and talk.agent.id != self.setup.entry
        super().add_result(talk, text[:-1] if is_away else text, **flags)


@breaks("TOOL-04")
class TellsTheModelOfAnException(Toy):
    def call_tool(self, talk, tool, arguments):
        try:
            return super().call_tool(talk, tool, arguments)
        except RunFailedError:
            return ToolError("Something went wrong.")


@breaks("TOOL-04")
class FinishesTheBatchBeforeFailing(Toy):
    def act(self, talk, steps):
        try:
            return super().act(talk, steps)
        except RunFailedError:
            for _, tool, arguments in steps[len(steps) - len(talk.open_calls) + 1 :]:
                self.call_tool(talk, tool, arguments)
            raise


@breaks("TOOL-05")
class CountsAReturnedErrorAsACorrection(Toy):
    def call_tool(self, talk, tool, arguments):
        if isinstance(result := super().call_tool(talk, tool, arguments), ToolError):
            self.count_correction(talk)
        return result


@breaks("TOOL-05", "anthropic-messages")
class NeverFlagsAnError(Toy):
    def add_result(self, talk, text, **flags):
        super().add_result(talk, text)


@breaks("TOOL-06")
class DropsRequiredKeys(Toy):
    def specs(self, talk):
        return [replace(spec, parameters={**spec.parameters, "required": []}) for spec in super().specs(talk)]


@breaks("TOOL-07")
class FindsToolsInTheWholeSwarm(Toy):
    def tool_named(self, talk, name):
        tools = (tool for agent in (talk.agent, *self.setup.agents) for tool in agent.tools)
        return next((tool for tool in tools if tool.name == name), None)


@breaks("TOOL-07")
class IgnoresTheCaseOfNames(Toy):
    def tool_named(self, talk, name):
        return super().tool_named(talk, name) or super().tool_named(talk, name.lower())
