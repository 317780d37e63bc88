"""Keep a flood of invented ids from filling a study or the disk, and still let a classroom in.

No address is stored. An entry carries 16 bits of a keyed hash of its network, which 65,000 IPv4 addresses share, until
it becomes a valid finisher.
"""

from ipaddress import IPv4Address, IPv6Address, ip_address

from flask import Request
from sqlalchemy import Connection, and_, bindparam, delete, func, select, true

from webapp import clock
from webapp.database.keys import keyed_hash
from webapp.database.tables import participants
from webapp.studies.store import Study

DAY = 24 * 60 * clock.MINUTE
CROWD = 20  # this many entries from one network with no answer among them, and others may take their seats
KEPT_TEST_RUNS = 200

_recent = (
    participants.c.study_id == bindparam("study"),
    participants.c.network.is_not(None),
    participants.c.started_at > bindparam("since"),
)
_FROM_NETWORK = select(func.count()).where(*_recent, participants.c.network == bindparam("network"))
_CROWDING = (
    select(participants.c.network)
    .where(*_recent, participants.c.answered == 0)
    .group_by(participants.c.network)
    .having(func.count() >= CROWD)
)


def address_of(request: Request) -> str:
    """A proxy on this machine or its private network is believed. Anyone else could invent the header."""
    peer = _parsed(request.remote_addr or "")
    forwarded = _parsed(request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip())
    is_direct = peer is not None and peer.is_global
    address = peer if is_direct or forwarded is None else forwarded
    return address.packed[:8].hex() if address else ""  # an IPv6 customer has a whole /64


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def network_of(connection: Connection, study: Study, address: str) -> int:
    return int.from_bytes(keyed_hash(connection, f"network {study.id} {address}")[:2])


def is_past_limits(connection: Connection, study: Study, network: int, seats: int) -> bool:
    """Whether the study, or this network in a day, has had too many entries for so many seats."""
    most_from_network = 2 * seats + 500
    if study.entries < most_from_network:
        return False
    if study.entries >= 20 * seats + 100_000:
        return True
    values = {"study": study.id, "network": network, "since": clock.now() - DAY}
    return connection.execute(_FROM_NETWORK, values).scalar_one() >= most_from_network


def crowding_networks(connection: Connection, study_id: int, newcomer: int) -> list[int]:
    """The networks whose idle entries must make way for this newcomer."""
    found = list(connection.scalars(_CROWDING, {"study": study_id, "since": clock.now() - 60 * clock.MINUTE}))
    return [] if newcomer in found else found


def drop_old_test_runs(connection: Connection, study_id: int) -> None:
    """Anyone can start a test run, so only the newest are kept."""
    is_test_run = and_(participants.c.study_id == study_id, participants.c.is_test == true())
    newest_first = select(participants.c.id).where(is_test_run).order_by(participants.c.id.desc())
    newest_to_drop = connection.scalar(newest_first.offset(KEPT_TEST_RUNS).limit(1))
    if newest_to_drop is not None:
        connection.execute(delete(participants).where(is_test_run, participants.c.id <= newest_to_drop))
