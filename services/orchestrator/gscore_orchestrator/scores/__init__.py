"""A file for each score, and the clients of the metric services."""
