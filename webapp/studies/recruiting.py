"""The study file's settings for recruiters. They may change while a study runs, and are never exported."""

from webapp.studies.section import Name, Section


class LinkSettings(Section):
    id_parameter: Name = "id"


class Recruiting(Section):
    link: LinkSettings = LinkSettings()
