"""The long work before a launch. Each job is given a draft's version, or none for a study that has no draft."""

from webapp.dashboard.frame import read_study
from webapp.database import read
from webapp.drafts.checks import keep
from webapp.drafts.examining import examine, freeze_draft
from webapp.jobs.work import Work
from webapp.launch import check_earlier_studies, launch
from webapp.studies.store import find_study
from webapp.studyfile.frozen import FrozenStudy


def check(work: Work, *, name: str, version: str) -> None:
    """For a study that is too large to be checked as it is written."""
    work.step("Checking the study")
    keep(name, examine(name))


def rehearse(work: Work, *, name: str, version: str, participants: int) -> str:
    import laybench

    simulated = laybench.simulate(_frozen(work, name, version), participants=participants)
    work.say(" ".join(simulated.summary))
    work.step("Analysing")
    out = work.folder / "results"
    laybench.analyze(simulated, out=out)
    (out / "report.html").rename(work.folder / f"{name}-rehearsal.html")
    return version


def plan_sample(work: Work, *, name: str, version: str, hypothesis: str, difference: float) -> str:
    import laybench

    out = work.folder / "results"
    planned = laybench.power(_frozen(work, name, version), hypothesis=hypothesis, difference=difference, out=out)
    work.say(" ".join(planned.summary))
    (out / "report.html").rename(work.folder / f"{name}-power.html")
    return version


def write_protocol(work: Work, *, name: str, version: str) -> str:
    from webapp.protocol import protocol_html

    document = protocol_html(_frozen(work, name, version))
    (work.folder / f"{name}-protocol.html").write_text(document, encoding="utf-8")
    return version


def launch_draft(work: Work, *, name: str, version: str) -> str:
    frozen = _frozen(work, name, version)
    with read() as connection:
        check_earlier_studies(connection, frozen)
        before = find_study(connection, name)
    work.step("Launching")
    study = launch(frozen)
    work.say("Nothing changed." if before and before.launch_id == study.launch_id else f"Launched {name}.")
    return version


def _frozen(work: Work, name: str, version: str) -> FrozenStudy:
    work.step("Checking the study")
    return freeze_draft(name, version) if version else read_study(name).frozen
