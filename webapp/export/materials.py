"""What every kind of study showed, without link keys, completion codes or completion addresses."""

from pathlib import Path

from sqlalchemy import Connection, select

from webapp import clock
from webapp.database.tables import launches, participants
from webapp.participants.records import IS_PILOT, real_participants
from webapp.studies import method
from webapp.studies.images import stored_image
from webapp.studies.store import Study, frozen_study
from webapp.studyfile.images import Image


def shared_materials(connection: Connection, study: Study) -> dict[str, object]:
    """The study's settings, and the consent form of each launch that someone joined under."""
    joined = select(participants.c.launch_id).where(real_participants(study.id))
    used = select(launches.c.id, launches.c.launched_at).where(
        launches.c.id.in_(joined) | (launches.c.id == study.launch_id)
    )
    forms = []
    for launch_id, launched_at in connection.execute(used.order_by(launches.c.id)).all():
        frozen = frozen_study(connection, launch_id)
        forms.append(
            {"launched_at": clock.iso(launched_at), "consent": frozen.consent_html, "payment": frozen.payment_terms()}
        )
    return {
        "study.json": study.frozen.spec.model_dump(mode="json", exclude={"recruiters"}),
        "consent.json": forms,
        "pages.json": {"debrief": study.frozen.debrief_html, "words": study.frozen.words},
        "protocol.json": _protocol(connection, study),
    }


def _protocol(connection: Connection, study: Study) -> dict[str, object]:
    """`hashes` has each version that people joined, a pilot that was ended aside, from the first to the last."""
    query = select(participants.c.launch_id).where(real_participants(study.id), ~IS_PILOT).distinct()
    launch_ids = sorted(connection.scalars(query.where(participants.c.launch_id <= study.launch_id)))
    hashes = [method.fingerprint(frozen_study(connection, each)) for each in launch_ids or [study.launch_id]]
    return {
        "hashes": list(dict.fromkeys(hashes)),
        "procedure": method.procedure(study.frozen),
        "pay": method.pay(study.frozen),
    }


def write_images(connection: Connection, study: Study, folder: Path) -> None:
    for digest in study.frozen.images:
        image = stored_image(connection, digest)
        if image:
            write_image(folder, digest, image)


def write_image(folder: Path, digest: str, image: Image) -> None:
    """Each file is named by the digest that the other materials give."""
    folder.mkdir(exist_ok=True)
    (folder / f"{digest}.{image.media_type.removeprefix('image/').removesuffix('+xml')}").write_bytes(image.content)
