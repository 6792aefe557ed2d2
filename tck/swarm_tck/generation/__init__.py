"""Scenarios that nobody wrote: Hypothesis generates them, and the first that fails is shrunk."""
