"""The data folder: one SQLite database, and each run's files."""
