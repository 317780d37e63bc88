"""Compare learners over feature sets, as Haarsma et al. (2020) did."""
