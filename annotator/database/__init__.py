"""All that SQLite and PostgreSQL do differently, so that the rest of the app need not know."""
