"""Policies that decide what part of a transcript a language model is sent.

Each has ``fit(messages)``. ``optimizers`` make a transcript fit a budget of tokens, and
``file_history`` takes out what later reads and writes of a file have made obsolete.
"""
