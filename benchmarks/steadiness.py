"""Runs the kit again and again, and names each verdict that varies. Arguments go to pytest."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

RUNS = 20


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


with TemporaryDirectory() as folder:
    seen = {verdicts(Path(folder, "report.json"), sys.argv[1:]) for _ in range(RUNS)}
for each in seen:
    print(f"{RUNS} runs: {len(each)} verdicts with the checksum {crc32(repr(sorted(each)).encode()):08x}")
for unsteady in sorted(frozenset.union(*seen) - frozenset.intersection(*seen)):
    print("unsteady:", *unsteady)
sys.exit(len(seen) > 1)
