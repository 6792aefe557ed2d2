from pathlib import Path

from swarm_tck import CommandSubject

subject = CommandSubject(name="node", dialect="openai-chat", command=["node", "main.js"], cwd=Path(__file__).parent)
