"""From answers to scores, by way of the metric services."""
