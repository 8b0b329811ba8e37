"""Frameloom's engine: frame annotation by projection along dependency graph alignments."""
