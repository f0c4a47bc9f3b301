"""The arrays that the shared encoders read. Sequences lie end to end, so nothing is padded."""
