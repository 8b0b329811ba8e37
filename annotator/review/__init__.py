"""Machine proposals, and the queues that serve them."""
