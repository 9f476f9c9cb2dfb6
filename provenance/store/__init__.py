"""The SQLite store: tables and queries. No other package holds SQL."""
