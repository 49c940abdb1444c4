"""Running many agents, or many tasks, at once."""
