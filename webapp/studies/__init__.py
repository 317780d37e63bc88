"""Studies of any kind: the study file, the frozen study, and launching."""
