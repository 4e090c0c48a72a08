"""Finds the final answer and the steps in a solution. Every step is linear in the text."""
