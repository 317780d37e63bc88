"""The images that a study shows. They are read at launch and kept in the database, under a hash of the file."""

import warnings
from hashlib import sha256
from io import BytesIO
from xml.etree import ElementTree

from pydantic import BaseModel, Field

from analysis.errors import InputError
from webapp.studyfile.assets import Assets

MAX_BYTES = 5_000_000
MAX_TOTAL_BYTES = 500_000_000
MAX_PIXELS = 40_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_W3 = "{http://www.w3.org/"
SVG = f"{_W3}2000/svg}}"
_FOR_DISPLAY = {
    "jfif",
    "jfif_version",
    "jfif_unit",
    "jfif_density",
    "dpi",
    "gamma",
    "srgb",
    "icc_profile",
    "transparency",
}


class Image(BaseModel):
    """A frozen study lists its images. Their content is there only between reading the files and the launch."""

    media_type: str
    content: bytes = Field(default=b"", exclude=True, repr=False)


def gather_image(assets: Assets, name: str, gathered: dict[str, Image]) -> str:
    """Read a file into `gathered`, which becomes the frozen study's `images`, and return its digest."""
    path = assets.describe(name)
    size = assets.size(name)
    if size is None:
        raise InputError(f"There is no image {path}. Paths are relative to the study file, and case matters.")
    if size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for an image. Make it smaller.")
    content = assets.read(name)
    digest = sha256(content).hexdigest()
    if digest not in gathered:
        if len(content) + sum(len(image.content) for image in gathered.values()) > MAX_TOTAL_BYTES:
            raise InputError(f"The images are over {MAX_TOTAL_BYTES // 10**6} MB in all. Make them smaller.")
        is_svg = name.lower().endswith(".svg")
        gathered[digest] = _drawing(path, content) if is_svg else _bitmap(path, content)
    return digest


def _drawing(path: str, content: bytes) -> Image:
    """Drop comments, titles and editors' data, such as the file's own name."""
    try:
        root = ElementTree.fromstring(content)
        if root.tag != f"{SVG}svg":
            raise ValueError("it does not start with <svg xmlns=...>")
        for element in root.iter():
            for child in element:
                if not child.tag.startswith(_W3) or child.tag.removeprefix(SVG) in ("title", "desc", "metadata"):
                    tail = child.tail
                    child.clear()
                    child.tag = f"{SVG}desc"
                    child.tail = tail
            element.attrib = {k: v for k, v in element.attrib.items() if k.startswith(_W3) or not k.startswith("{")}
        ElementTree.register_namespace("", SVG.strip("{}"))
        return Image(media_type="image/svg+xml", content=ElementTree.tostring(root, encoding="utf-8"))
    except (SyntaxError, ValueError, LookupError, RecursionError) as error:
        raise InputError(f"{path} is not an SVG that browsers show: {error}. Save it again, or as PNG.") from error


def _bitmap(path: str, content: bytes) -> Image:
    """Drop captions and camera data, which can name a person or give the answer away."""
    import PIL.Image
    import PIL.ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(BytesIO(content), formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise PIL.Image.DecompressionBombError
            kind = "JPEG" if picture.format == "MPO" else str(picture.format)
            picture.load()
            moving = kind != "JPEG" and getattr(picture, "is_animated", False)
            captioned = moving and (picture.info.keys() & {"comment", "exif", "xmp"} or getattr(picture, "text", None))
            if set(picture.info) - _FOR_DISPLAY and not moving:
                upright = PIL.ImageOps.exif_transpose(picture)
                cleaned = BytesIO()
                upright.info = {key: value for key, value in picture.info.items() if key in _FOR_DISPLAY}
                upright.save(cleaned, kind, quality=95, icc_profile=picture.info.get("icc_profile"))
                content = cleaned.getvalue()
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels. Make it smaller.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path} is not an image that browsers show. Save it as PNG, JPEG, GIF, WebP or SVG."
        ) from error
    if captioned:
        raise InputError(
            f"{path} is an animation with a caption that participants could read. Save it without metadata."
        )
    return Image(media_type=f"image/{kind.lower()}", content=content)
