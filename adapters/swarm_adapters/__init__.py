"""Gateways, tool bridges and subjects for providers and frameworks. Each folder needs its own extra."""
