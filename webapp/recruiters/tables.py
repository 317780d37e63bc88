"""What is known of the recruiters' side."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from webapp.database.tables import metadata, participant_key

# A study as a recruiter lists it. There are several if the researcher has made more by hand.
listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", ForeignKey("studies.id"), nullable=False),
    Column("recruiter", Text, nullable=False),
    Column("remote_id", Text),  # null from just before the draft is asked for until the reply comes
    Column("reward_cents", Integer, nullable=False),
    Column("is_own", Boolean, nullable=False),  # made by `recruit`, so it has all our completion codes
    Column("created_at", BigInteger, nullable=False),
    Column("fee_basis_points", Integer),  # fee and tax, as the recruiter last quoted them
    Column("untold", Text),  # why the listing may not be paused or started as the study is, and null if it is
    UniqueConstraint("study_id", "recruiter", "remote_id"),
)

# Participants whom their recruiter does not know. They are neither paid nor counted.
strangers = Table(
    "strangers",
    metadata,
    participant_key(),
    Column("answered", Integer, nullable=False),  # how far they had got when this was found
)
