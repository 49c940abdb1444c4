"""Writing: paragraphs chosen from true sentences, and made-up text that is marked as such."""
