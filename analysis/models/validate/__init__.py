"""Duwe's method of building a risk assessment and testing it on other people.

api        `laybench.model_validate`
holdout    the strata, and which of their rows are for testing
selection  forward entry, then the bootstrap
fitting    one stratum's ridge model, from its training rows
run        `validate`: fit each stratum, and score its test rows
measures   Hand's H, average precision, SAR, SHARP and the top tenth
summary    the tidy tables of test results
figures    ROC curves and calibration
method     the report's account of the models
report     the results folder
"""
