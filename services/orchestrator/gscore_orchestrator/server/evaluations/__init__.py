"""Accepts submissions, runs and rescorings, and follows them."""
