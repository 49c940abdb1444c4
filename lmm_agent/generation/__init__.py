"""Text made up from a grammar, word pools and two fitted equations. It states no facts."""
