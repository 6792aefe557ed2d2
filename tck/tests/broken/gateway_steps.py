"""Registers a gateway that has one step wrong."""

from plain import changed, subject_of

from broken import register
from swarm_tck.dialects import NAMES


def wrong(step, requirement, *dialects, **options):
    """Decorates a function that replaces this step of `Plain`."""

    def add(change):
        register(change.__name__, requirement, subject_of(changed(**{step: change}), **options), dialects or NAMES)

    return add


def gateway(requirement, *dialects, **options):
    """Decorates a subclass of `Plain`."""
    return lambda kind: register(kind.__name__, requirement, subject_of(kind, **options), dialects or NAMES)


def setting(name, requirement, by_dialect):
    """A gateway that puts these fields into each request's body."""
    for dialect, fields in by_dialect.items():
        register(name, requirement, subject_of(changed(body=lambda body, f=fields: body.update(f))), [dialect])


def but(*dialects):
    return [name for name in NAMES if name not in dialects]
