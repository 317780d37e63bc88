"""Long work, done in a process of its own. Its progress and results are in the database, for any server to show."""
