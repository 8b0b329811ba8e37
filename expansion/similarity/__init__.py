"""Lexical similarity (Fürstenau 2011, chapter 4)."""
