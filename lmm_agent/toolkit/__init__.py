"""The built-in tools. Each ability of an agent is one of them."""
