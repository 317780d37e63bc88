"""Buying places from a recruiter, and paying each participant once."""
