"""The keys among tables: what the rows say of one, inferring them, and those a user states."""
