"""The start-up of the two commands."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import race, within

BIN = Path(sys.executable).parent


def main():
    with TemporaryDirectory() as folder:

        def command(program, *arguments):
            return lambda: subprocess.run(
                [BIN / program, *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True
            )

        lines = ["pytest --help", "pytest -p swarm_tck --help", "swarm-tck --help"]
        seconds = race({line: command(*line.split()) for line in lines})
        for line in lines[1:]:
            within(f"`{line}`", seconds[line], "`pytest --help`", seconds[lines[0]], 1.2)
