"""Providers decide which tool to call next, and when the answer is ready."""
