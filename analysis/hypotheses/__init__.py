"""A researcher's own hypotheses: any measure, between any two levels of anything in the export.

`schema` and `measures` load neither numpy nor pandas, so that a study file can hold hypotheses.
"""
