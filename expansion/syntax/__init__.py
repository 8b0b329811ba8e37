"""Parsing, and everything that depends on what a dependency label means."""
