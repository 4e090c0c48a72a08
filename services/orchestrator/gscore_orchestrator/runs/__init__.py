"""Asking models: what to ask, how fast, and what to do when a call fails."""
