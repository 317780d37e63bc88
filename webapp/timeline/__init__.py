"""What every kind of step is built from. Nothing here has a request or a connection."""
