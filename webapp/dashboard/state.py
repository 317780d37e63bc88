"""Open, pause or close a study. Only newcomers notice: whoever has consented may finish."""

from sqlalchemy import update

from webapp.database import write
from webapp.database.tables import studies

STATES = ("open", "paused", "closed")


def set_state(study_id: int, state: str) -> None:
    with write() as connection:
        connection.execute(update(studies).where(studies.c.id == study_id).values(state=state))
