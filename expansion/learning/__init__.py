"""A small network and its training, apart from what it is asked."""
