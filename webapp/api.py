"""The functions of `laybench` that need a study file."""

from analysis.api import Location, public_export
from analysis.imports.api import as_result
from analysis.imports.dressel_farid import convert_release
from analysis.result import Result
from webapp.studies.starter import with_authors_cases


@public_export
def import_dressel_farid(path: Location, *, encoding: str = "utf-8") -> Result:
    """Turn the data of Dressel and Farid (2018) into an export, with a study file that reruns their study.

    Args:
        path: The authors' release as published: the zip file, or its folder.
        encoding: The encoding of its files, if they have been saved again.

    Returns:
        The tables `answers`, `participants` and `cases`.
    """
    return as_result(convert_release(path, encoding=encoding, study_text=with_authors_cases()))
