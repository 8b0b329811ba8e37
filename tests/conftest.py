import os
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import settings

from expansion import resources
from tests.rigs.databases import server_url

# Whoever runs the tests may have settings of their own.
os.environ["FRAMELOOM_LANGUAGES"] = os.devnull

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# CI has no time for the engine's work twice: the pass on PostgreSQL leaves out the tests that train
# a labeler or need these, unless they are marked.
_NOT_TWICE = {"framenet", "shared_data", "browser"}


def pytest_itemcollected(item):
    fixtures = set(item.fixturenames)
    trains = "new_bench" in fixtures and "no_training" not in fixtures
    is_slow = trains or fixtures & _NOT_TWICE or item.path.name == "test_schema.py"
    if fixtures & {"db", "transactional_db"} and not is_slow:
        item.add_marker("both_databases")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI must have all that tests need. It skips only those for another system or database."""
    report = yield
    is_for_another = any(mark.args[0] for mark in item.iter_markers("skipif"))
    if report.skipped and os.environ.get("CI") and not is_for_another:
        report.outcome = "failed"
        report.longrepr = f"With CI set, this may not be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def framenet():
    return resources.fetch(resources.FRAMENET)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's files are not in ../shared/data")
    return folder


@pytest.fixture
def languages(tmp_path, monkeypatch):
    """The file of language settings, for a test to write."""
    monkeypatch.setenv("FRAMELOOM_LANGUAGES", str(tmp_path / "languages.toml"))
    return tmp_path / "languages.toml"


@pytest.fixture(autouse=True)
def _ids_from_one(request):
    """PostgreSQL takes no id back with a test's transaction, and some ids seed random choices."""
    if server_url() and "db" in request.fixturenames:
        request.getfixturevalue("db")
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S'"
                " AND relname !~ '^(django|auth_permission)'"
            )
