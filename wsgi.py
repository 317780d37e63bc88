"""Lets `flask` find the application in a checkout."""

from webapp import create_app

__all__ = ["create_app"]
