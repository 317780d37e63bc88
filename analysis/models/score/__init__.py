"""Give each row of a table a probability, from a saved model or out of fold."""
