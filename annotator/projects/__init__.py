"""Projects, their members and their history."""
