"""Loading a model, and running it over texts, files and lattices."""
