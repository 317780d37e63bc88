"""The small study with each type of answer. A case's age is 20 + n, from which a test can tell the rest."""

import re

COLOURS = ["Red", "Green", "=Blue"]
TABLE = "id,age,team,score,chance,happened,price,forecast,stars,colour,letter,guess\n" + "".join(
    f"case-{n},{20 + n},{'Red' if n % 4 < 2 else 'Blue'},{n + 1},{(n + 1) / 10},{1 - n % 2},{10 * n},{10 * n + 4.5},"
    f"{n % 5 + 1},{COLOURS[n % 3].upper()},{'ABC'[n % 3]},{COLOURS[n % 2]}\n"
    for n in range(8)
)
NO_BONUS = {"rule": "none", "amount": None, "above": None}
TYPES = {
    "yes_no": ({}, {"column": "score", "cutoff": 5}),
    "probability": ({}, {"column": "chance", "cutoff": 0.5}),
    "both": ({}, {"column": "score", "cutoff": 5, "out_of": 10}),
    "number": ({"outcome": "price", "low": 0, "high": 100, "unit": "euros"}, {"column": "forecast"}),
    "rating": ({"outcome": "stars", "low": 1, "high": 9, "low_label": "Poor"}, {"column": "score"}),
    "choice": ({"outcome": "colour", "options": COLOURS}, {"column": "guess"}),
}
SURE = {"name": "sure", "text": "How sure are you?", "type": "scale", "low": 1, "high": 5}


def study_of(answer, *, catch=None, **trial):
    """Changes to the small study: one condition and one block of eight, with no bonus unless one is given."""
    keys, score = TYPES[answer]
    bonus = NO_BONUS | trial.pop("bonus", {})
    return {
        "table": TABLE,
        "conditions": {"detailed": None},
        "design": {"block_size": 8},
        "scores": {"Tool": {"cutoff": None, **score}},
        "catch": catch,
        "survey": None,
        "trial": {"answer": answer, **keys, "bonus": bonus, **trial},
    }


def case_number(vignette):
    return int(re.search(r"\d+", vignette)[0]) - 20


def start(site, answer, **keys):
    site.launch(**study_of(answer, **keys))
    person = site.enter()
    return person, person.trial()


def answer_each(person, trial, fields_for):
    """The feedback on each trial that is left."""
    feedback = []
    while trial:
        reply = person.answer(trial["position"], **{"answer": None, **fields_for(case_number(trial["vignette"]))})
        assert reply.status_code == 200, reply.text
        feedback.append(reply.json["feedback"])
        trial = reply.json["next"]
    return feedback
