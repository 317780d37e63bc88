"""One printable document that sets out a study, for an ethics board and a preregistration."""

from base64 import b64encode

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined

from webapp.paths import STATIC, TEMPLATES
from webapp.protocol.screens import consent_sheet, notices, sheets_by_condition
from webapp.protocol.sections import sections
from webapp.studies.method import fingerprint
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.screens import Picture
from webapp.words.direction import direction


def protocol_html(study: FrozenStudy) -> str:
    """A page that needs no other file. The study's `images` must have their content."""

    def image_address(digest: str) -> str:
        image = study.images[digest]
        return f"data:{image.media_type};base64,{b64encode(image.content).decode()}"

    templates = Environment(
        loader=ChoiceLoader([FileSystemLoader([TEMPLATES, STATIC]), PackageLoader("analysis.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["image_address"] = image_address
    templates.tests["picture"] = lambda block: isinstance(block, Picture)
    return templates.get_template("protocol.html").render(
        spec=study.spec,
        direction=direction(study.spec.language),
        fingerprint=fingerprint(study),
        sections=sections(study),
        consent=consent_sheet(study),
        conditions=sheets_by_condition(study),
        notices=notices(study),
    )
