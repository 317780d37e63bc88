"""The flags that a finisher's answers raise."""

from itertools import pairwise
from statistics import median

from sqlalchemy import Connection, bindparam, select

from webapp.judgments.tables import answers
from webapp.studyfile.spec import Flag, Review

FEWEST_ALIKE = 10  # fewer cases than this may well deserve the same answer
_ANSWERS = select(answers).where(answers.c.participant_id == bindparam("participant")).order_by(answers.c.position)


def flags_for(connection: Connection, participant_id: int, review: Review) -> list[Flag]:
    """Speed is judged by the server's clock as well, since a script can report any time that it likes."""
    rows = connection.execute(_ANSWERS, {"participant": participant_id}).all()
    first = [row for row in rows if row.stage == 1]
    reported = [row.rt_ms for row in first if row.rt_ms is not None]
    observed = [later.answered_at - earlier.answered_at for earlier, later in pairwise(first)]
    given = [(row.answer, row.probability) for row in first if not row.is_catch]
    raised: dict[Flag, bool] = {
        "fast": any(median(times) < 1000 * review.fast_seconds for times in (reported, observed) if times),
        "one_answer": len(given) >= FEWEST_ALIKE and len(set(given)) == 1,
        "away": sum(row.hidden_ms or 0 for row in rows) > 1000 * review.away_seconds,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]
