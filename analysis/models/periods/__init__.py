"""From dated misconduct events to a row for each person and period, as in Duwe's Minnesota assessment.

api      `laybench.model_periods`
records  the user's events and stays in prison
counts   each period's outcome and the history before it
report   periods.csv, and its summary
"""
