"""A project's labeler: what it learns from, its versions, its test set and its suggestions."""
