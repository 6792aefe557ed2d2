"""Bridges put a library's own model object behind the gateway interface, so that the kit can judge it.

A bridge only translates. It checks nothing and repairs nothing, so a verdict through it is about the library.
"""

from swarm_adapters.bridges.base import Bridge, BridgeReply

__all__ = ["Bridge", "BridgeReply"]
