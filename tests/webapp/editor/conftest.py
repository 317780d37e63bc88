import pytest

from tests.support.editor import Author


@pytest.fixture
def author(site):
    """Signed in, with no study yet."""
    return Author(site)
