"""What `check` says of a study that has no problems, besides showing its trials."""

import re

from webapp.money import show_money, to_cents
from webapp.studyfile.frozen import FrozenStudy

CONTACT = re.compile(r"\w@\w|https?://|www\.|\d[\d ()./-]{6,}\d")


def lacking_contact(frozen: FrozenStudy) -> list[str]:
    """A bundled or starting text cannot name the researcher, so this also finds a form that nobody has written."""
    if CONTACT.search(frozen.spec.consent):
        return []
    return [
        "The consent form has no email address, web address or phone number. Say who you are and how to reach you "
        "before you recruit, because the text is fixed once someone consents."
    ]


def cost(frozen: FrozenStudy) -> list[str]:
    def money(cents: int) -> str:
        return show_money(cents, frozen.spec.pay.currency)

    cells = frozen.cells()
    base = to_cents(frozen.spec.pay.base)
    people = sum(cell.target for cell in cells)
    bonuses = sum(cell.target * frozen.most_bonus_cents(cell.condition) for cell in cells)
    total = f"Cost for {people:,} valid participants: {money(people * base)} in base pay"
    if bonuses:
        total += f", and {money(people * base + bonuses)} if all earn the full bonus"
    return [
        f"{total}.",
        f"Base pay is {money(base * 60 // frozen.spec.minutes)} an hour. "
        "Recruiters' fees, and people who are paid but excluded, come on top.",
    ]
