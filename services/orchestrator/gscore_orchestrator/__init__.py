"""The orchestrator: asks models, calls the metric services and makes the results."""
