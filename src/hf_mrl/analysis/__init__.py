"""The analyser's steps: input becomes drafts, drafts are predicted in blocks, and results are placed."""
