"""Question sets, and what callers may learn of them."""
