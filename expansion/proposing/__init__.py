"""What to put before a person: proposals from seeds and labeler, suggestions, new units."""
