"""Machine proposals, and the queues in which people review them and link missing roles."""
