"""Normalising and splitting raw text."""
