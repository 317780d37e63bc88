"""Studies of any kind: checking a file, launching it, and loading what was launched."""
