"""Exact queries on a table: IKL and workflows, run by set algebra on bitmaps."""
