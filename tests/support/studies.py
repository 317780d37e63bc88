"""A small study that tests adjust: two conditions, two blocks of four invented cases, and one catch trial."""

from copy import deepcopy

import tomli_w

SMALL = {
    "name": "small",
    "title": "A small study",
    "minutes": 2,
    "consent": "Please **agree**.",
    "debrief": "That was all.",
    "pay": {"base": 1.0},
    "cases": {"table": "cases.csv", "id": "id", "group": "team", "groups": ["Red", "Blue"]},
    "scores": {"Tool": {"column": "score", "cutoff": 5}},
    "design": {"block_size": 4},
    "trial": {
        "instructions": "Read and predict.",
        "vignette": "This person is {{ age }}.",
        "question": "Will it happen?",
        "outcome": "happened",
        "target": 2,
        "bonus": {"rule": "threshold", "amount": 5.0, "above": 0.5},
    },
    "conditions": {"plain": {}, "detailed": {"vignette": "This person is {{ age }}, from the {{ team }} team."}},
    "catch": [{"text": "Grass is green.", "question": "Is grass green?", "answer": "yes"}],
    "survey": [{"name": "gender", "text": "Your gender?", "options": ["Woman", "Man", "Another"]}],
}
# It happened to those of even age, so a test knows the right answer from the page alone.
CASES = "id,age,team,score,happened\n" + "".join(
    f"case-{n},{20 + n},{'Red' if n % 4 < 2 else 'Blue'},{n + 1},{1 - n % 2}\n" for n in range(8)
)


def merged(base, changes):
    """Tables merge key by key, and None removes a key."""
    result = deepcopy(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key, {}), value) if isinstance(value, dict) else value
    return result


def write_study(folder, table=CASES, **changes):
    content = merged(SMALL, changes)
    folder.mkdir(exist_ok=True)
    (folder / "cases.csv").write_text(table, encoding="utf-8")
    path = folder / f"{content.get('name', 'study')}.toml"
    path.write_text(tomli_w.dumps(content), encoding="utf-8")
    return path


def right_answer(vignette):
    digits = "".join(filter(str.isdigit, vignette))
    return "no" if digits and int(digits) % 2 else "yes"


def wrong_answer(vignette):
    return {"yes": "no", "no": "yes"}[right_answer(vignette)]
