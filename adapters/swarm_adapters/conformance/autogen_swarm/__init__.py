"""AutoGen's Swarm team, as a runtime subject."""
