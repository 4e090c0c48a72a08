"""Reads a final answer as typed values, without evaluating any."""
