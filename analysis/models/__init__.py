"""Build and judge risk models over any table of cases. This file imports nothing, so that commands start quickly.

columns       `Columns`: which column plays which part, as the user named them
cases         `load_cases` and `load_like`: from a table to `Cases`
predictors    which columns are predictors, and how each is read
leaks         the refusal of a predictor that gives the outcome away
near_perfect  the same for several together, once a model has shown it
follow_up     an outcome over a fixed window
encoding      `Encoding`: predictors as a matrix of numbers, learnt from training rows
splits        test splits, folds and bootstrap samples that keep a person's rows together
learners      `LEARNERS`: scikit-learn's models, with their tuning grids
training      oversampling, tuning and fitting one of them
logistic      `fit_logistic`: many logistic regressions at once, by way of `design`, `newton` and `warm_start`
elastic_net   `follow_path`: the same with the LASSO or elastic-net penalty
subsets       the search of every subset of the predictors
joining       outcomes that arrive in a later file
parallel      `run_all`: tasks on every core, with progress
saved         `LinearModel`: a fitted model as readable JSON
options       the arguments that the public functions share
results       the table by group, the ROC figure and the report's section on the data

Each subpackage is one command, whose public function is in its api.py.
"""
