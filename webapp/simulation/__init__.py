"""Simulated participants, who take a study through its real routes on a temporary database."""
