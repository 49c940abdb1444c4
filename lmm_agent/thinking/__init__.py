"""Gathers evidence step by step, under feedback control."""
