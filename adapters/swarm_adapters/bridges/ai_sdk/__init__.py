"""A bridge to any language model of the Vercel AI SDK, which runs in Node."""

from os import PathLike
from pathlib import Path


def command(module: str | PathLike[str], *arguments: str) -> list[str]:
    """Give the command for a `CommandSubject`.

    The default export of `module` takes the endpoint and any `arguments`, and returns the model. The package `ai`
    must be installed where that module finds its own imports.
    """
    return ["node", str(Path(__file__).with_name("main.mjs")), str(module), *arguments]
