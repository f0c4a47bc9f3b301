"""The Auto classes, the pipeline, and publishing on the Hub."""
