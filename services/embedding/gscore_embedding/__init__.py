"""The embedding service: sliding-window similarity of text pairs."""
