"""Measures the kit and its peers side by side, and prints Markdown tables. Name parts to run only those."""

import os
import sys
from importlib import import_module

PARTS = ["whole_runs", "replay", "turns", "gateways", "commands", "fanout", "jobs", "growth"]

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",  # the peers bring plugins, which would slow both sides
)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"no part named {unknown.pop()}: choose from {', '.join(PARTS)}")
print("| Work | swarm-tck | Peer | Ratio | Target |\n|---|---|---|---|---|")
for part in sys.argv[1:] or PARTS:
    import_module(part).main()
