"""The ledger, and what is known of the recruiters' side."""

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
    UniqueConstraint("study_id", "recruiter", "remote_id"),
)

# Participants whom their recruiter does not know. They are neither paid nor counted.
strangers = Table(
    "strangers",
    metadata,
    participant_key(),
    Column("answered", Integer, nullable=False),  # how far they had got when this was found
)

# One pay call, or one set of sheets.
batches = Table(
    "batches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("study_id", ForeignKey("studies.id"), nullable=False),
    Column("reference", Text),  # the recruiter's id for a pay call, and null for sheets
    Column("created_at", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)

payments = Table(
    "payments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("participant_id", ForeignKey("participants.id"), nullable=False, index=True),
    Column("batch_id", ForeignKey("batches.id"), index=True),
    Column("part", Text, nullable=False),  # what approval pays, a bonus, or what the researcher settled
    Column("cents", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
)

REWARD, BONUS, BY_HAND = "reward", "bonus", "by_hand"

PAYING = "paying"  # the pay call is about to be made, or is under way
UNKNOWN = "unknown"  # it may or may not have paid
PAID = "paid"
ISSUED = "issued"  # on a sheet, for the researcher to pay
WAIVED = "waived"  # the researcher has said that it will not be paid
VOID = "void"  # it paid nothing, so the money is owed again
HELD = "held"  # a bonus at the recruiter that the ledger cannot explain
UNRELATED = "unrelated"  # such a bonus, which the researcher says was for something else
RESTORED = "restored"  # owed in a backup, and perhaps paid after that was taken

CREDITED = (PAYING, UNKNOWN, PAID, ISSUED, WAIVED)  # these reduce what is owed
OPEN = (PAYING, UNKNOWN, HELD)  # these stop any further bonus to that person
