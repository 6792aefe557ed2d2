"""The rule router, and the expressions that it takes."""

import ast
from collections.abc import Callable
from inspect import isawaitable

from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.fanout.routers import ByAgent, Routing, by_agent
from swarm_runtime.fanout.state import RunState, StepError
from swarm_runtime.sync_driver import finished

_FUNCTIONS = {function.__name__: function for function in (abs, all, any, float, int, len, max, min, round, str, sum)}
# Only methods that read, so that a rule can't change the state.
_METHODS = {"count", "endswith", "get", "keys", "lower", "split", "startswith", "strip", "upper", "values"}
_SYNTAX = (
    ast.BinOp, ast.BoolOp, ast.Compare, ast.Constant, ast.IfExp, ast.List, ast.Name, ast.Slice, ast.Subscript,
    ast.Tuple, ast.UnaryOp, ast.Load, ast.boolop, ast.cmpop, ast.unaryop, ast.Add, ast.Sub, ast.Mult, ast.Div,
    ast.FloorDiv, ast.Mod,
)  # fmt: skip
_LONGEST = 1000


class RuleRouter:
    """Picks each agent whose rule holds, in declared order. A rule is a function of the state, or an expression."""

    def __init__(self, rules: ByAgent[str | Callable[[RunState], object]]) -> None:
        self._rules = {
            agent: rule if callable(rule) else _compiled(agent, rule) for agent, rule in by_agent(rules).items()
        }

    def route(self, routing: Routing) -> list[str]:
        return [agent for agent, holds in self._rules.items() if finished(holds(routing.state))]

    async def aroute(self, routing: Routing) -> list[str]:
        picked = []
        for agent, holds in self._rules.items():
            verdict = holds(routing.state)
            if isawaitable(verdict):  # left unawaited, an async rule would always count as true
                verdict = await verdict
            if verdict:
                picked.append(agent)
        return picked


class _KeysForAttributes(ast.NodeTransformer):
    """Reads `user.plan` as `user["plan"]`, so that a rule never reaches a real attribute."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not isinstance(method := node.func, ast.Attribute):
            return self.generic_visit(node)
        method.value, node.args = self.visit(method.value), [self.visit(each) for each in node.args]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr.startswith("_"):
            return node  # It is refused under its own spelling.
        return ast.Subscript(self.visit(node.value), ast.Constant(node.attr), ast.Load())


def _remainder(number: object, divisor: object) -> object:
    """On text, `%` is formatting, with which a short rule could fill the memory."""
    if not isinstance(number, int | float) or not isinstance(divisor, int | float):
        raise TypeError("% takes two numbers")
    return number % divisor


def _compiled(agent: str, expression: str) -> Callable[[RunState], object]:
    """simpleeval would refuse a bad expression only when it is reached. This refuses it now."""
    if not isinstance(expression, str) or len(expression) > _LONGEST:
        raise InvalidInputError(f"the rule of {agent!r} must be a function, or text of at most {_LONGEST} characters")
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
        tree = _KeysForAttributes().visit(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidInputError(f"the rule of {agent!r} is not an expression: {error}") from None
    for node in ast.walk(tree):
        if not _is_allowed(node):
            raise InvalidInputError(f"the rule of {agent!r} may not use `{ast.unparse(node) or type(node).__name__}`")

    def holds(state: RunState) -> object:
        values = state.context.public | state.context.internal
        own = {"query": state.query, "outputs": state.outputs, "token_estimate": state.token_estimate, "values": values}
        try:
            operators = DEFAULT_OPERATORS | {ast.Mod: _remainder}
            return EvalWithCompoundTypes(operators, dict(_FUNCTIONS), values | own).eval(expression, tree)
        except Exception as error:
            raise StepError(f"the rule of {agent!r} failed: {type(error).__name__}: {error}") from None

    return holds


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Attribute) or getattr(node.func, "id", "") in _FUNCTIONS
    return node.attr in _METHODS if isinstance(node, ast.Attribute) else isinstance(node, _SYNTAX)
