"""Question sets, submissions and runs that a server keeps in its store."""
