"""Put a study to a language model. It is one more client of the engine, and stores nothing in the database."""
