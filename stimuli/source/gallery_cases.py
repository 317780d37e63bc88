"""Make the tables and portraits of the gallery's studies. All but scored.csv are invented.

Usage: python stimuli/source/gallery_cases.py
"""

from math import exp
from pathlib import Path
from random import Random

import pandas as pd

import laybench

FOLDER = Path(__file__).parents[1]
Row = dict[str, object]

# What a guest may say of each thing: in praise, and in blame. The starred words are those that the model weighs.
REMARKS = [
    ("The room was *spotless*.", "The room felt *cramped*."),
    ("I *slept well* every night.", "The street was *noisy* until late."),
    ("Breakfast was *generous*.", "Breakfast was *cold* by eight."),
    ("The staff were *helpful*.", "We *waited ages* at the desk."),
    ("The station is *close by*.", "The walk into town is *steep*."),
    ("The price was *fair*.", "Parking was *expensive*."),
    ("The garden is *lovely*.", "The shower was *weak*."),
]
GOODS = ["batteries", "candles", "notebooks", "pencils", "sponges", "envelopes", "light bulbs", "tea towels"]
SKIN = {"Black": "#6f4630", "White": "#efc8ab"}
HAIR = {"male": "M47 58Q45 22 80 22Q115 22 113 58Q100 38 80 40Q60 38 47 58Z"}
HAIR["female"] = "M38 112Q30 20 80 20Q130 20 122 112L108 108Q118 52 80 40Q42 52 52 108Z"


def review(random: Random, number: int) -> Row:
    chosen = [(pair, random.random() < 0.5) for pair in random.sample(REMARKS, 5)]
    praise = [pair[0] for pair, is_praise in chosen if is_praise]
    blame = [pair[1] for pair, is_praise in chosen if not is_praise]
    balance = len(praise) - len(blame)
    mood = balance + random.gauss(0, 2)
    return {
        "id": f"R{number:02}",
        "review": " ".join(pair[0] if is_praise else pair[1] for pair, is_praise in chosen).replace("*", ""),
        "praise": "; ".join(remark.split("*")[1] for remark in praise),
        "blame": "; ".join(remark.split("*")[1] for remark in blame),
        "model": round(1 / (1 + exp(-0.4 * (balance + mood))), 2),
        "returned": "yes" if mood + random.gauss(0, 1.5) > 0 else "no",
    }


def offer(random: Random, number: int) -> Row:
    """The model picks the second cheapest pack in every fourth case."""
    cents_each = random.sample(range(30, 60, 3), 4)
    counts = random.sample([6, 8, 9, 12, 14, 15, 18], 4)
    ranked = sorted(range(4), key=cents_each.__getitem__)
    is_wrong = number % 4 == 0
    packs = {
        f"pack_{letter}": f"{count} for ${count * cents / 100:.2f}"
        for letter, count, cents in zip("abcd", counts, cents_each, strict=True)
    }
    return {
        "id": f"P{number:02}",
        "goods": random.choice(GOODS),
        **packs,
        "model": "ABCD"[ranked[1] if is_wrong else ranked[0]],
        "model_cents": min(cents_each),
        "model_is": "wrong" if is_wrong else "right",
        "cheapest": "ABCD"[ranked[0]],
    }


def flat(random: Random, number: int) -> Row:
    """Prices are in thousands of dollars. Two linear models forecast them, one from two facts and one from four."""
    area = random.randrange(35, 125, 5)
    bathrooms = 1 if area < 70 else random.choice([1, 2])
    floor = random.randint(1, 9)
    minutes = random.randint(2, 20)
    full = 60 + 3 * area + 30 * bathrooms + 4 * floor - 2 * minutes
    return {
        "id": f"F{number:02}",
        "area": area,
        "bathrooms": bathrooms,
        "floor": floor,
        "minutes": minutes,
        "two_facts": 58 + 3 * area + 30 * bathrooms,
        "four_facts": full,
        "price": round(full + random.gauss(0, 25)),
    }


def scored_defendants() -> pd.DataFrame:
    """Each risk comes from a model that was fitted to other defendants."""
    everyone = pd.read_csv(FOLDER / "defendants.csv")
    predictors = ["age", "sex", "priors", "degree"]
    table = laybench.model_score(everyone, outcome="rearrested", predictors=",".join(predictors), contributions=True)
    scored = table.scored
    is_usable = scored["race"].isin(list(SKIN)) & scored["charge"].notna() & ~scored["charge"].isin(["", "No charge"])
    sample = scored[is_usable].sample(300, random_state=1).sort_index()
    numbers = ["risk", *(f"risk_from_{name}" for name in predictors)]
    sample = sample[["id", "race", "charge", *predictors, "rearrested", *numbers]].round(dict.fromkeys(numbers, 2))
    is_right = (sample["risk"] >= 0.5) == (sample["rearrested"].astype(int) == 1)
    sample["model_is"] = is_right.map({True: "right", False: "wrong"})
    sample["sureness"] = sample["risk"].between(0.35, 0.65).map({True: "low", False: "high"})
    return sample


def portrait(skin: str, hair: str) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="160" height="160" viewBox="0 0 160 160">'
        '<rect width="160" height="160" fill="#e3e8ea"/>'
        f'<g fill="{skin}"><rect x="67" y="95" width="26" height="35"/><ellipse cx="80" cy="68" rx="32" ry="39"/></g>'
        '<path d="M22 160Q24 122 66 118Q80 134 94 118Q136 122 138 160Z" fill="#5c6b73"/>'
        f'<path d="{hair}" fill="#2b211c"/></svg>\n'
    )


def main() -> None:
    for name, invent, count in [("reviews", review, 60), ("offers", offer, 24), ("flats", flat, 60)]:
        random = Random(1)
        rows = pd.DataFrame([invent(random, number) for number in range(1, count + 1)])
        rows.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
    scored_defendants().to_csv(FOLDER / "scored.csv", index=False, lineterminator="\n")
    (FOLDER / "portraits").mkdir(exist_ok=True)
    for race, skin in SKIN.items():
        for sex, hair in HAIR.items():
            (FOLDER / "portraits" / f"{race}-{sex}.svg").write_text(portrait(skin, hair), encoding="utf-8")


if __name__ == "__main__":
    main()
