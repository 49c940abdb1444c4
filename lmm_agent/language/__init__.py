"""English at the level of words and sentences."""
