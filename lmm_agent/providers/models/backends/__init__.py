"""One module for each protocol in which a model can be asked."""
