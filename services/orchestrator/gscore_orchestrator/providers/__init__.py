"""Model APIs: how each is configured, called and understood."""
