"""Expansion by graph alignment (Fürstenau 2011, chapters 3 and 5)."""
