"""The web pages. They run no script, and show only what the evaluation API gives the same caller."""
