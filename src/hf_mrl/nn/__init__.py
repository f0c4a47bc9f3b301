"""The layers and encoders that every architecture shares, and the arrays that they read."""
