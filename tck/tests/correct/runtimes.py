"""Whole runtimes with conventions of their own. Each has several, since a whole suite is run on it."""

import toy_habits as habits
from toy_runtime import Toy

from correct import register


class ToolPerTarget(
    habits.OneToolPerTarget,
    habits.SendsResultsInReverse,
    habits.SparesTheLastTurnsCalls,
    habits.KeepsDelegatesTextToItself,
    habits.ChecksInstructionsBeforeEntering,
):
    pass


class TidyHistory(habits.DropsTransferCalls, habits.RemovesOpenCalls, habits.ExplainsCorrectionsAsTheUser):
    pass


class Wordy(habits.RetellsEarlierTurns, habits.AddsToInstructions, habits.WrapsResults, habits.IntroducesTheTask):
    pass


for toy, dialect in [
    (Toy, "anthropic-messages"),
    (ToolPerTarget, "openai-responses"),
    (TidyHistory, "openai-chat"),
    (Wordy, "openai-chat"),
    (habits.GivesLittleEvidence, "gemini"),
]:
    register(f"{toy.__name__}Runtime", toy.subject, [dialect])
