"""What the REST API's operations share: routing, validation, errors, the schema and tokens."""
