"""The kind of study in which people read cases and predict an outcome."""
