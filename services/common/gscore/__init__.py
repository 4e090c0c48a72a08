"""Scores what language models write in Chinese."""
