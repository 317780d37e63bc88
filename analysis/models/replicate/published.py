"""The figures printed in Dressel and Farid (2018), Science Advances 4, eaao5580. Rates are in percent."""

TABLE_1_JUDGES = ("no-race", "race", "COMPAS")
TABLE_1 = {  # by metric, group and method
    ("accuracy", "all", "pooled"): (67.0, 66.5, 65.2),
    ("auc", "all", "pooled"): (0.71, 0.71, 0.70),
    ("d_prime", "all", "blocks"): (0.86, 0.83, 0.77),
    ("beta", "all", "blocks"): (1.02, 1.03, 1.08),
    ("accuracy", "Black", "blocks"): (68.2, 66.2, 64.9),
    ("accuracy", "White", "blocks"): (67.6, 67.6, 65.7),
    ("false_positive_rate", "Black", "blocks"): (37.1, 40.0, 40.4),
    ("false_positive_rate", "White", "blocks"): (27.2, 26.2, 25.4),
    ("false_negative_rate", "Black", "blocks"): (29.2, 30.1, 30.9),
    ("false_negative_rate", "White", "blocks"): (40.3, 42.1, 47.9),
}

TABLE_2_JUDGES = ("LR7", "LR2", "NL-SVM", "COMPAS")
TABLE_2 = {  # by metric and group: each judge's value, and the ends of its interval
    ("accuracy", "all"): ((66.6, 64.4, 68.9), (66.8, 64.3, 69.2), (65.2, 63.0, 67.2), (65.4, 64.3, 66.5)),
    ("accuracy", "Black"): ((66.7, 63.6, 69.6), (66.7, 63.5, 69.2), (64.3, 61.1, 67.7), (63.8, 62.2, 65.4)),
    ("accuracy", "White"): ((66.0, 62.6, 69.6), (66.4, 62.6, 70.1), (65.3, 61.4, 69.0), (67.0, 65.1, 68.9)),
    ("false_positive_rate", "Black"): ((42.9, 37.7, 48.0), (45.6, 39.9, 51.1), (31.6, 26.4, 36.7), (44.8, 42.7, 46.9)),
    ("false_positive_rate", "White"): ((25.3, 20.1, 30.2), (25.3, 20.6, 30.5), (20.5, 16.1, 25.0), (23.5, 20.7, 26.5)),
    ("false_negative_rate", "Black"): ((24.2, 20.1, 28.2), (21.6, 17.5, 25.9), (39.6, 34.2, 45.0), (28.0, 25.7, 30.3)),
    ("false_negative_rate", "White"): ((47.3, 40.8, 54.0), (46.1, 40.0, 52.7), (56.6, 50.3, 63.5), (47.7, 45.2, 50.2)),
}

SAMPLES = (65.4, 62.6, 68.1)  # COMPAS's accuracy over random samples of 1,000

P_VALUES = {  # by test, judge and metric
    ("individuals_below_algorithm", "no-race", "accuracy"): 0.045,
    ("crowd_below_algorithm", "no-race", "accuracy"): 0.85,
    ("between_conditions", "no-race", "accuracy"): 0.66,
    ("between_groups", "no-race", "accuracy"): 0.87,
    ("between_groups", "no-race", "false_positive_rate"): 0.027,
    ("between_groups", "no-race", "false_negative_rate"): 0.034,
    ("between_groups", "race", "accuracy"): 0.65,
    ("between_groups", "race", "false_positive_rate"): 0.001,
    ("between_groups", "race", "false_negative_rate"): 0.030,
    ("between_groups", "COMPAS", "accuracy"): 0.80,
    ("between_groups", "COMPAS", "false_positive_rate"): 0.002,
    ("between_groups", "COMPAS", "false_negative_rate"): 0.003,
}
