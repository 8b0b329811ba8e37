"""All that SQLite and PostgreSQL do differently, and ways to work on very many rows."""
