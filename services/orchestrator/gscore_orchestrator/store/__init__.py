"""The database: SQLite or PostgreSQL, under one history of migrations."""
