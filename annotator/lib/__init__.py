"""Small helpers that any feature may use."""
