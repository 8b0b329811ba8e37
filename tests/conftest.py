from pathlib import Path

import pytest
from hypothesis import settings

from expansion import resources

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def framenet():
    return resources.fetch(resources.FRAMENET)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's files are not in ../shared/data")
    return folder
