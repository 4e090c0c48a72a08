"""Decides whether two final answers, once read, are the same to a teacher."""
