from pkgutil import resolve_name

FOLDERS = ["openai_agents", "langgraph_swarm", "pydantic_ai_agents", "adk", "autogen_swarm"]
SUBJECTS = [resolve_name(f"swarm_adapters.conformance.{folder}.subject:subject") for folder in FOLDERS]
