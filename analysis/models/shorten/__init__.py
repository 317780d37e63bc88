"""A brief version of an instrument, by Mori and Shimada's method.

api         `laybench.model_shorten`
items       the training rows as items, and what a method chooses from them
penalised   the LASSO and the elastic net, tuned by cross-validation
stepwise    stepwise selection
total       the full instrument, which the short ones have to match
sheet       whole points from a model, and the page that prints them
run         `shorten`: split, choose, and score the held-out rows
summary     the tidy tables and tests
figures     the paths and the items' stability
wording     the report's sentences
report      the results folder
"""
