"""Facets: a document's folder, type, dates and front matter, by which a question may pick it."""
