"""The adapters that run a model for the one prediction function."""
