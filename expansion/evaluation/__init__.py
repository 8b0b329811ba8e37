"""Scores of predicted annotations against a gold standard."""
