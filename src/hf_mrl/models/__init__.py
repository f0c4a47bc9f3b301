"""The architectures. Each has a folder, with its numpy and torch halves in separate files."""
