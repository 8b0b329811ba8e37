"""What holds for every page and request."""
