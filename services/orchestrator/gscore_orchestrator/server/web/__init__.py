"""The web pages. They work without script, and show only what the evaluation API gives the same caller."""
