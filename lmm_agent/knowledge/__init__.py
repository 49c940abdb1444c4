"""Documents: reading them, indexing them and picking answers out of them."""
