"""Registers whole runtimes that are wrong on purpose. Each is the toy with one defect."""

from broken import register


def breaks(requirement, dialect="openai-chat"):
    def registered(toy):
        register(toy.__name__, requirement, toy.subject, [dialect])
        return toy

    return registered
