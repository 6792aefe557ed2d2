"""Makes one environment for each module of subjects, since the libraries' own requirements conflict."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent.resolve()
_LIST = "import sys, pkgutil; print(*[each.name for each in pkgutil.resolve_name(sys.argv[1])])"


@dataclass(frozen=True)
class Environment:
    pins: Path
    """A `.txt` file for pip. A `.json` file beside it is for npm."""
    folder: Path

    @property
    def module(self):
        return self.pins.stem

    def install(self):
        run(["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, self.folder])
        kit = HERE.parent
        run(["uv", "pip", "install", "--quiet", "--python", self.folder, "--editable", kit, "--requirement", self.pins])
        if (packages := self.pins.with_suffix(".json")).exists():
            shutil.copy(packages, self.folder / "package.json")
            run(["npm", "install", "--silent", "--no-package-lock", "--ignore-scripts", "--prefix", self.folder])

    def python(self, *arguments, check=True):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        command = [self.folder / "bin/python", *arguments]
        return run(command, check, cwd=self.folder, env=variables | {"PYTHONPATH": str(HERE)})

    def subjects(self):
        return self.python("-c", _LIST, f"subjects.{self.module}:SUBJECTS").split()


def run(command, check=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if check and done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
