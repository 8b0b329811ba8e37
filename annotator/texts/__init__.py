"""Source files, documents and sentences."""
