"""The papers' own systems and baselines."""
