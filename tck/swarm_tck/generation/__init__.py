"""Scenarios that nobody wrote: Hypothesis generates them, and shrinks the one that fails."""
