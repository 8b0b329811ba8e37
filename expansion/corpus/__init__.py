"""Parsed text in columns, for compiled code to read."""
