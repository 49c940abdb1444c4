"""Whose each row is, and the catalogue as one caller may see it.

A caller's catalogue has no other caller's cell in it, and its sources reach no other caller's row.
So whatever reads it, be it English, IKL or a profile, needs to know nothing of owners.
"""
