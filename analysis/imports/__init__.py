"""Turn other people's data into export folders."""
