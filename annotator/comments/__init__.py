"""Comment threads on annotations."""
