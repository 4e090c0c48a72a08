"""What the server keeps in the store."""
