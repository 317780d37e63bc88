"""Study files whose keys are combined at random. Every text says which case, phase and attribute it shows."""

CASES = [
    {
        "id": f"case{n:02}",
        "team": ["Red", "Blue"][n % 2],
        "rank": n * 7 % 24,
        "happened": n // 2 % 2,
        "risk": round((n * 5 % 23 + 1) / 25, 2),
        "size": 10 + n * 3,
        "guess": 12 + n * 3 - n % 5,
        "best": ["ash", "elm", "oak"][n % 3],
        "pick": ["ash", "elm", "oak"][n // 2 % 3],
        "stars": 1 + n % 5,
        "rated": 1 + n // 3 % 5,
    }
    for n in range(24)
]
TABLE = "\n".join([",".join(CASES[0]), *(",".join(map(str, case.values())) for case in CASES)])
THRESHOLD = {"rule": "threshold", "amount": 1.5, "above": 0.4}
PER_ANSWER = {"rule": "per_answer", "correct": 0.13}
BRIER = {"rule": "brier", "amount": 2.5}
CLOSENESS = {"rule": "closeness", "amount": 3.5, "within": 40}
AGREEMENT = {"rule": "agreement", "each": 0.07}
# For each type of answer: its keys, its score, and the bonuses that suit it.
ANSWERS = {
    "yes_no": ({"outcome": "happened"}, {"column": "risk", "cutoff": 0.5}, [THRESHOLD, PER_ANSWER]),
    "probability": ({"outcome": "happened"}, {"column": "risk", "cutoff": 0.5}, [BRIER, PER_ANSWER]),
    "both": ({"outcome": "happened"}, {"column": "risk", "cutoff": 0.5}, [BRIER, THRESHOLD]),
    "number": ({"outcome": "size", "low": 0, "high": 100}, {"column": "guess"}, [CLOSENESS]),
    "rating": ({"outcome": "stars", "low": 1, "high": 5}, {"column": "rated"}, [{**CLOSENESS, "within": 3}]),
    "choice": ({"outcome": "best", "options": ["ash", "elm", "oak"]}, {"column": "pick"}, [THRESHOLD, PER_ANSWER]),
}
ADVICE = ["before", "after", "on_request", "default", "delegate"]
ASK = {"name": "sure", "text": "How sure?", "type": "scale", "low": 1, "high": 5}
# Keys that are put anywhere, whether or not they make sense there.
WILD = [
    *({"bonus": bonus} for bonus in (BRIER, CLOSENESS, AGREEMENT, THRESHOLD)),
    *({"advice": "none"}, {"advice_delay": 3}, {"advice_preview": "A hint"}, {"explanation": "<b>Why</b>"}),
    *({"outcome": ""}, {"answer": "number"}, {"answer": "yes_no"}, {"options": ["x", "y"]}, {"scale": {"step": 25}}),
    *({"cases": 30}, {"cases": "first"}, {"skip": True}, {"watch": True}, {"choose_paid": True}, {"analysed": False}),
    *({"where": {"team": "Red"}}, {"target": 3}, {"words": {"advice_title": "Tip"}}, {"unit": "cm"}),
]


def random_study(random):
    def sometimes(share=0.3):
        return random.random() < share

    answer = random.choice(list(ANSWERS))
    own, score, bonuses = ANSWERS[answer]
    trial = {"answer": answer, **own, "instructions": "Judge.", "vignette": "About {{ id }}.", "question": "In none?"}
    is_opinion = sometimes(0.15)
    if is_opinion:
        del trial["outcome"]

    def some_rules():
        rules = {}
        if sometimes(0.6):
            rules |= {"advice": random.choice(ADVICE)}
        if rules and rules["advice"] != "delegate":
            rules["advice_text"] = "Advice on {{ id }} is ({{ score }})."
            if sometimes():
                rules["advice_delay"] = 2
        if rules and sometimes(0.2):
            rules["bonus"] = AGREEMENT
        elif not is_opinion and sometimes(0.6):
            rules["bonus"] = random.choice(bonuses)
        if not is_opinion and sometimes():
            rules["feedback"] = False
        if sometimes(0.2):
            rules["time_limit"] = random.choice([3, 60])
        if sometimes(0.2):
            rules["ask"] = [ASK]
        return rules

    study = {
        "title": "At random",
        "minutes": 5,
        "consent": "Agree.",
        "pay": {"base": 1.0},
        "cases": {"table": "cases.csv", "id": "id", "group": "team"},
        "scores": {"Tool": score},
        "design": {"block_size": 6},
        "trial": trial,
    }
    tables = [trial]
    if sometimes(0.6):
        study["phases"] = {name: {"question": f"In {name}?", **some_rules()} for name in ("first", "second")}
        first, second = study["phases"].values()
        first["cases"] = 2
        del trial["question"]
        tables += [first, second]
        if sometimes(0.2) and not is_opinion:
            study["phases"]["first"] = {"question": "In first?", "cases": 2, "watch": True}
        elif sometimes():
            study["design"]["counterbalance"] = ["first", "second"]
        if sometimes(0.2):
            second["cases"] = "first"
            study["design"]["block_size"] = 2
        if sometimes() and "bonus" in second:
            second["choose_paid"] = True
        if sometimes():
            study["survey"] = [{**ASK, "after": random.choice(["consent", "first"]), "required": True}]
    else:
        trial |= some_rules()
    if sometimes(0.5):
        study["conditions"] = {"a": {}, "b": {"instructions": "Judge well.", **(some_rules() if sometimes() else {})}}
        tables += study["conditions"].values()
    if sometimes():
        study["factors"] = {"key": {level: {"words": {"start": level}} for level in ("go", "begin")}}
        tables += study["factors"]["key"].values()
    if sometimes(0.4):
        study["attributes"] = {"pet": ["cat", "dog", "hen"]}
        trial["vignette"] += random.choice([" Pet: {{ pet }}.", " Pet: {{ pet | lower }}."])
    for key, value in {"draw": "per_person", "balance": ["team"], "order": "rank"}.items():
        if sometimes():
            study["design"][key] = value
    if sometimes(0.4):
        random.choice(tables).update(random.choice(WILD))
    return study
