"""What the tutorial has its reader type, and the people of its pilot."""

import re
import tomllib
from random import Random

from tests.support.server import ROOT

TABLE = ROOT / "docs/appointments.csv"
TEXT = (ROOT / "docs/tutorial.md").read_text("utf-8")
TYPED = dict(re.findall(r"(?m)^\| (\w+) \| `([^`]*)` \|$", TEXT))
STUDY_FILE = tomllib.loads(re.search(r"(?s)<<'END'\n(.*?)\nEND", TEXT)[1])


def send_volunteers(site):
    """Four people, who mostly expect a miss from someone who has missed before."""
    random = Random(1)

    def choose(vignette):
        if "you are reading" in vignette:
            return "no"
        chance = 0.15 if "before: 0" in vignette else 0.75
        return "yes" if random.random() < chance else "no"

    site.name = "clinic"
    for _ in range(4):
        person = site.enter(site.volunteer_link())
        site.wait(minutes=6)
        person.finish(choose)
