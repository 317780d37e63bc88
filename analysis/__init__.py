"""Statistics and reports for Laybench: DataFrames in, DataFrames out, usable from a notebook."""
