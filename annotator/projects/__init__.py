"""Projects, who may use them, their overview and their history."""
