"""The sources that run SQL: DuckDB for tables held in memory, and databases."""
