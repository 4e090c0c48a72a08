"""Coverage: how much of what the reference adds to the question the answer states."""
