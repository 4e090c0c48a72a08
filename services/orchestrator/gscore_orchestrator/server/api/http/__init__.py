"""The same APIs as HTTP and JSON."""
