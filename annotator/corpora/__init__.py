"""Text by the million sentences. It lies in shards, and a project draws on it as needed."""
