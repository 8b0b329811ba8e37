"""The first account, and logging in."""
