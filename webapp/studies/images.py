"""Launched images, which the database keeps under a hash of the file."""

from collections.abc import Mapping

from flask import Response
from sqlalchemy import Connection, insert, select

from webapp.database.tables import images
from webapp.studyfile.images import Image

# An SVG file opened by itself could run a script.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


def store_images(connection: Connection, gathered: Mapping[str, Image]) -> None:
    stored = set(connection.scalars(select(images.c.digest)))
    for digest, image in gathered.items():
        if image.content and digest not in stored:
            connection.execute(insert(images).values(digest=digest, media_type=image.media_type, content=image.content))


def stored_image(connection: Connection, digest: str) -> Image | None:
    row = connection.execute(select(images.c.media_type, images.c.content).where(images.c.digest == digest)).first()
    return Image(**row._mapping) if row else None


def image_reply(connection: Connection, digest: str) -> Response:
    """The caller decides who may see it, and keeps the digest out of the address."""
    image = stored_image(connection, digest)
    if image is None:
        return Response(status=404)
    return Response(image.content, content_type=image.media_type, headers={"Content-Security-Policy": POLICY})
