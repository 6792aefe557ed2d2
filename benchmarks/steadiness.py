"""Runs the kit again and again, and counts the distinct sets of verdicts. Other arguments go to pytest."""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory


def verdicts(report, arguments):
    command = [sys.executable, "-m", "pytest", "-p", "swarm_tck", "--swarm-only", f"--swarm-report={report}"]
    subprocess.run([*command, *arguments], stdout=subprocess.DEVNULL, check=False)
    return frozenset(
        (
            subject["name"],
            each["id"],
            each["verdict"],
            *(broken["requirement"] for broken in each.get("violations", ())),
        )
        for subject in json.loads(report.read_bytes())["subjects"]
        for each in subject["requirements"] + subject["cases"]
    )


parser = ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--runs", type=int, default=20)
parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
options, for_pytest = parser.parse_known_args()
with TemporaryDirectory() as folder, ExitStack() as spinners:
    for _ in range(os.cpu_count() * options.busy):
        spinners.callback(spinners.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
    seen = Counter(verdicts(Path(folder, "report.json"), for_pytest) for _ in range(options.runs))
print(f"{options.runs} runs gave {len(seen)} distinct set(s) of {len(next(iter(seen)))} verdicts")
for unsteady in sorted(frozenset.union(*seen) - frozenset.intersection(*seen)):
    print(*unsteady)
sys.exit(len(seen) > 1)
