"""A project's frames, roles and lexical units."""
