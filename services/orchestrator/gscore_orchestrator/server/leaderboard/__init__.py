"""Ranks results, and follows a model over time."""
