"""Studies of any kind: checking a file, drawing timelines, and loading what was launched."""
