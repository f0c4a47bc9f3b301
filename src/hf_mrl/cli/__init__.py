"""The `hf-mrl` command."""
