import pytest

from tests.support.browser import chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """It fails the test on a script error, or on a request for anything but the report."""
    with watched_page(browser) as opened:
        yield opened
        assert opened.errors == []
        assert [url for url in opened.requested if not url.partition("#")[0].endswith("/report.html")] == []
