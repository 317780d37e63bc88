"""Which of a recruiter's listings are this study's, and whether a submission belongs to one."""

from decimal import Decimal
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, insert, select, true, update

from webapp import clock
from webapp.database import write
from webapp.recruiters.service import Listing
from webapp.recruiters.tables import listings
from webapp.studies.store import Study, lock_study

BASIS_POINTS = 10_000


def of_study(study_id: int, recruiter: str) -> ColumnElement[bool]:
    return and_(listings.c.study_id == study_id, listings.c.recruiter == recruiter)


def known_listings(connection: Connection, study_id: int, recruiter: str) -> dict[str, int]:
    """Each listing's reward by its id, oldest first."""
    query = select(listings.c.remote_id, listings.c.reward_cents).where(of_study(study_id, recruiter))
    rows = connection.execute(query.where(listings.c.remote_id.is_not(None)).order_by(listings.c.id))
    return {row.remote_id: row.reward_cents for row in rows}


def has_own_listing(connection: Connection, study_id: int, recruiter: str) -> bool:
    return bool(connection.scalar(select(exists().where(of_study(study_id, recruiter), listings.c.is_own == true()))))


def quoted_fees(connection: Connection, study_id: int) -> dict[str, Decimal]:
    """Fee and tax as a share of pay, for each recruiter that has quoted them."""
    query = select(listings.c.recruiter, listings.c.fee_basis_points).order_by(listings.c.id)
    rows = connection.execute(query.where(listings.c.study_id == study_id, listings.c.fee_basis_points.is_not(None)))
    return {row.recruiter: Decimal(row.fee_basis_points) / BASIS_POINTS for row in rows}


def remember_fee(study: Study, recruiter: str, fee: Decimal) -> None:
    with write() as connection:
        statement = update(listings).where(of_study(study.id, recruiter))
        connection.execute(statement.values(fee_basis_points=round(fee * BASIS_POINTS)))


def leads_here(listing: Listing | None, study: Study, recruiter: str) -> bool:
    return listing is not None and urlsplit(listing.url).path.endswith(f"/s/{study.name}/{recruiter}")


def remember(study: Study, recruiter: str, listing: Listing, *, is_own: bool = False) -> None:
    ours = of_study(study.id, recruiter)
    with write() as connection:
        lock_study(connection, study.name)
        connection.execute(delete(listings).where(ours, listings.c.remote_id.is_(None)))
        known = listings.update().where(ours, listings.c.remote_id == listing.id)
        if not connection.execute(known.values(reward_cents=listing.reward_cents)).rowcount:
            row = {"remote_id": listing.id, "reward_cents": listing.reward_cents, "is_own": is_own}
            connection.execute(
                insert(listings).values(study_id=study.id, recruiter=recruiter, created_at=clock.now(), **row)
            )
