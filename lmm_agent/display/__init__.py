"""Results as HTML for notebooks, and as matplotlib figures."""
