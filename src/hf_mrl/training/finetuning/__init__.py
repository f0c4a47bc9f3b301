"""Fitting a trained model to a new treebank: new vocabularies, with the weights that still apply."""
