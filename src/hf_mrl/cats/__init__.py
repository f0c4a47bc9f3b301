"""The torch-free half of CATS: text to arrays, and scores to words."""
