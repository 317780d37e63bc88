"""What a treatment does to outcomes, from a table of cases. This file imports nothing, so that commands start quickly.

api          `effect`, the function behind the command
plan         `Plan`: the treatment, the estimand and the models, as the user chose them
sample       `load_sample`: from a table to cases with a treatment, groups and folds
fitting      held-out predictions of the treatment, and of each outcome in each arm
overlap      who can be compared, and with what weights
balance      how the arms differ, before weighting and after
estimators   `average_effects`: the four methods, from any predictions
sensitivity  E-values
part         the models and overlap of one group
run          `estimate_effects`: all of the above, for each group
conditional  EconML's causal forest
report       the results folder, with `checks`, `figures` and `scale`
invented     a table with a planted effect, to try it all on
"""
