"""What an agent keeps on disk: the home folder, its SQLite database and the database's format."""
