"""Each finisher's account. What is owed is never stored: it is what they earned, less the entries that cover it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, true, update

from webapp import clock
from webapp.database import write
from webapp.database.tables import participants, workers
from webapp.participants.records import code, real_participants
from webapp.pay.tables import (
    BONUS,
    BY_HAND,
    CLEARANCE,
    CREDITED,
    ISSUED,
    OPEN,
    PAYING,
    RESTORED,
    REWARD,
    UNKNOWN,
    VOID,
    WAIVED,
    batches,
    payments,
    restores,
)
from webapp.pay.totals import IS_STRANGER, state_now
from webapp.studies.store import Study, lock_study

IDS_PER_STATEMENT = 1000


class Entry(NamedTuple):
    id: int
    batch_id: int | None
    part: str
    cents: int
    state: str
    created_at: int


class Restore(NamedTuple):
    at: int
    may_have_lost_sheets: bool


@dataclass(frozen=True, slots=True)
class Account:
    id: int
    recruiter: str
    worker_id: str | None
    submission_id: str | None
    base_cents: int
    bonus_cents: int
    entries: Sequence[Entry]
    restore: Restore | None

    @property
    def code(self) -> str:
        return code(self.id)

    @property
    def balance(self) -> int:
        return self._balance(self._rewarded)

    @property
    def open_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state in OPEN]

    @property
    def restored_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state == RESTORED]

    @property
    def issued_bonuses(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.part == BONUS and entry.state == ISSUED]

    @property
    def is_settled_by_hand(self) -> bool:
        return any(entry.part == BY_HAND and entry.state != VOID for entry in self.entries)

    @property
    def is_waived(self) -> bool:
        return any(entry.state == WAIVED for entry in self.entries)

    @property
    def may_be_on_lost_sheet(self) -> bool:
        if self.restore is None or not self.restore.may_have_lost_sheets:
            return False
        return not any(entry.part == CLEARANCE and entry.created_at >= self.restore.at for entry in self.entries)

    def reward_due(self, reward_cents: int) -> int:
        """The part of an approval's `reward_cents` that the ledger does not show yet."""
        if self.is_settled_by_hand:
            return 0
        return max(0, reward_cents - self._rewarded)

    def bonus_due(self, reward_cents: int) -> int:
        """The bonus, and any base pay beyond the reward. Nothing is due while an earlier bonus is in doubt."""
        if self.open_entries:
            return 0
        reward_due = self.reward_due(reward_cents)
        return max(0, self._balance(self._rewarded + reward_due) - reward_due)

    @property
    def _rewarded(self) -> int:
        return sum(entry.cents for entry in self.entries if entry.part == REWARD and entry.state in CREDITED)

    def _balance(self, reward_cents: int) -> int:
        """A reward above base pay takes nothing from the bonus. `totals` has the same rule in SQL."""
        if self.is_waived:
            return 0
        credited = sum(entry.cents for entry in self.entries if entry.state in CREDITED)
        return max(self.base_cents, reward_cents) + self.bonus_cents - credited

    def explain(self, seen: Iterable[int]) -> tuple[list[Entry], list[int]]:
        """Given the bonuses at the recruiter: the entries in doubt that they settle, and the amounts left over.

        Entries that are not in doubt take their amounts first, so that an earlier bonus settles no later one.
        """
        bonuses = [e for e in self.entries if e.part != REWARD and e.state not in (VOID, WAIVED, RESTORED)]
        in_doubt = [entry for entry in bonuses if entry.state in (PAYING, UNKNOWN, ISSUED)]
        left = Counter(seen) - Counter(entry.cents for entry in bonuses if entry not in in_doubt)
        settled = []
        for entry in in_doubt:
            if left[entry.cents] > 0:
                left[entry.cents] -= 1
                settled.append(entry)
        return settled, list(left.elements())


def last_restore(connection: Connection, study_id: int) -> Restore | None:
    query = select(restores.c.restored_at, restores.c.may_have_lost_sheets).where(restores.c.study_id == study_id)
    row = connection.execute(query).first()
    return Restore._make(row) if row else None


def accounts(connection: Connection, study_id: int, only: Collection[int] | None = None) -> list[Account]:
    """Everyone who has earned money, strangers aside."""
    chosen = [real_participants(study_id), participants.c.is_paid == true(), participants.c.base_cents.is_not(None)]
    if only is not None and len(only) <= IDS_PER_STATEMENT:
        chosen.append(participants.c.id.in_(only))
    columns = payments.c.id, payments.c.batch_id, payments.c.part, payments.c.cents, state_now(), payments.c.created_at
    rows = select(payments.c.participant_id, *columns).join(participants).where(*chosen).order_by(payments.c.id)
    entries: dict[int, list[Entry]] = defaultdict(list)
    for participant_id, *fields in connection.execute(rows):
        entries[participant_id].append(Entry._make(fields))
    people = (
        select(participants.c.id, participants.c.recruiter, workers.c.worker_id, workers.c.submission_id)
        .add_columns(participants.c.base_cents, participants.c.bonus_cents)
        .join(workers)
        .where(*chosen, ~IS_STRANGER)
        .order_by(participants.c.id)
    )
    restore = last_restore(connection, study_id)
    return [
        Account(number, recruiter, worker, submission, base, bonus, entries.get(number, ()), restore)
        for number, recruiter, worker, submission, base, bonus in connection.execute(people)
        if only is None or number in only
    ]


@contextmanager
def locked(study: Study) -> Iterator[Connection]:
    """Every change to a study's ledger happens in here, on accounts that were read in here."""
    with write() as connection:
        lock_study(connection, study.name)
        yield connection


def new_batch(connection: Connection, study: Study, reference: str | None = None) -> int:
    statement = insert(batches).values(study_id=study.id, reference=reference, created_at=clock.now())
    return connection.execute(statement.returning(batches.c.id)).scalar_one()


def record(
    connection: Connection, amounts: Iterable[tuple[int, int]], part: str, state: str, batch_id: int | None = None
) -> None:
    """Add an entry for each participant and amount in cents."""
    shared = {"batch_id": batch_id, "part": part, "state": state, "created_at": clock.now()}
    rows = [{"participant_id": number, "cents": cents, **shared} for number, cents in amounts if cents > 0]
    if rows:
        connection.execute(insert(payments), rows)


def restate(connection: Connection, entries: Sequence[Entry], state: str) -> None:
    for start in range(0, len(entries), IDS_PER_STATEMENT):
        ids = [entry.id for entry in entries[start : start + IDS_PER_STATEMENT]]
        connection.execute(update(payments).where(payments.c.id.in_(ids)).values(state=state))
