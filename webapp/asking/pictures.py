"""A study's images as a chat completion takes them: PNG, JPEG or WebP, in a data URL."""

import re
from base64 import b64encode
from io import BytesIO

import PIL.Image
import resvg_py

from analysis.errors import InputError, option
from webapp.studyfile.images import Image

DRAWING_WIDTH = 768
_OTHER_FILE = re.compile(r'(?<=href=")(?!data:|#)[^"]*')  # a participant's browser loads none, so nor do we


def data_url(image: Image) -> str:
    if image.media_type == "image/svg+xml":
        image = Image(media_type="image/png", content=_drawn(image.content))
    elif image.media_type == "image/gif":
        image = Image(media_type="image/png", content=_first_frame(image.content))
    return f"data:{image.media_type};base64,{b64encode(image.content).decode()}"


def _drawn(svg: bytes) -> bytes:
    try:
        return resvg_py.svg_to_bytes(_OTHER_FILE.sub("", svg.decode()), background="white", width=DRAWING_WIDTH)
    except ValueError as error:
        remedy = f"Save it as PNG, or use {option('no_images', True)}."
        raise InputError(f"One of the study's SVG images cannot be drawn: {error}. {remedy}") from error


def _first_frame(gif: bytes) -> bytes:
    png = BytesIO()
    with PIL.Image.open(BytesIO(gif)) as picture:
        picture.save(png, "PNG")
    return png.getvalue()
