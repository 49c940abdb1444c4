"""The true things that a report may say: quotes from documents, and findings from tables."""
