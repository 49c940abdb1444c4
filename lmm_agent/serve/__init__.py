"""An agent, offered to other programs."""
