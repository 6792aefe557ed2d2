"""The `swarm-jobs` service: an HTTP API and workers over `swarm_runtime.jobs`, which holds all the rules."""
