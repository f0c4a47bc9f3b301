"""CATS, the character-and-token segmenter, with its word heads."""
