"""The path that every participant takes, whatever the kind of study."""
