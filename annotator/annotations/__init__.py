"""Human decisions, as append-only revisions."""
