"""Tables: reading them, typing their columns and querying them."""
