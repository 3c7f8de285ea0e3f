"""The collection's SQLite file. Every statement of SQL is in this package."""
