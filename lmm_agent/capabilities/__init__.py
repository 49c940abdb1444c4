"""What a tool's ``Context`` gives it: a store, a cache, keys and HTTP, each kept apart."""
