"""Django's PostgreSQL backend, made to keep the promises that the app has from SQLite."""
