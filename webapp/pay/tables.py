"""The ledger."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Table, Text

from webapp.database.tables import metadata

# Each study's latest restore from a backup, which lost whatever was paid after that was taken.
restores = Table(
    "restores",
    metadata,
    Column("study_id", ForeignKey("studies.id"), primary_key=True),
    Column("restored_at", BigInteger, nullable=False),
    Column("may_have_lost_sheets", Boolean, nullable=False),  # until the researcher says that none was paid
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
    Column("part", Text, nullable=False),
    Column("cents", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
)

# An entry's part.
REWARD = "reward"  # what approval pays
BONUS = "bonus"
BY_HAND = "by_hand"  # what the researcher paid in some other way, or waived
CLEARANCE = "clearance"  # the researcher's word that no sheet lost in a restore paid this person; always void

# An entry's state.
PAYING = "paying"  # the pay call is about to be made, or is under way
UNKNOWN = "unknown"  # it may or may not have paid
PAID = "paid"
ISSUED = "issued"  # on a sheet, for the researcher to pay
WAIVED = "waived"  # the researcher has said that this person will be paid no more, whatever is raised later
VOID = "void"  # it paid nothing, so the money is owed again
HELD = "held"  # a bonus at the recruiter that the ledger cannot explain
UNRELATED = "unrelated"  # such a bonus, which the researcher says was for something else
RESTORED = "restored"  # owed in a backup, and perhaps paid after that was taken

CREDITED = (PAYING, UNKNOWN, PAID, ISSUED, WAIVED)  # these reduce what is owed
OPEN = (PAYING, UNKNOWN, HELD)  # these stop any further bonus to that person
