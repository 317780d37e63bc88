"""Compare crowds with risk scores, as Dressel and Farid (2018) did."""

from analysis.crowds.results import Results, analyze

__all__ = ["Results", "analyze"]
