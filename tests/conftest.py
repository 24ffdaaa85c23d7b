import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def levels():
    """The folder of real level files, which are not ours to ship."""
    folder = os.environ.get("OUTWIT_TEST_LEVELS")
    if not folder:
        pytest.skip("set OUTWIT_TEST_LEVELS to a folder of real levels with their expected.json")
    return Path(folder)
