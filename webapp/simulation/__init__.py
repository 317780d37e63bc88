"""Simulated participants, who take a study through its real entry and engine, on a temporary database."""
