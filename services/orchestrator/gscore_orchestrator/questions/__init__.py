"""Questions and answers: their records, prompts and files."""
