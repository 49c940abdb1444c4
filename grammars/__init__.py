"""Patterns and templates: how lmm-agent reads questions and phrases answers."""
