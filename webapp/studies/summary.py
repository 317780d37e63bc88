"""What `check` says of a study that has no problems, besides showing its trials."""

from webapp.money import show_money, to_cents
from webapp.studyfile.frozen import FrozenStudy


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
