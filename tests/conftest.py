"""Fixtures for all tests. `project` is a user's project in a temporary folder, driven through the real commands."""

import shutil

import hypothesis
import pytest
from projects import SHARED, Project

from tdab_behave.workspace.scratch import Scratch

# The same examples in every run, however busy the machine is.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "shop")
    yield made
    shutil.rmtree(made.temporary, ignore_errors=True)


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "shop").mkdir(exist_ok=True)
    made = Scratch(tmp_path / "shop").create()
    yield made
    made.remove()


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test data is not beside this checkout, in ../shared")
    return SHARED


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """For trials without the relay. It is unconfined, so that katas reach the JavaScript runners in tests/tools."""
    from suites import Studio

    made = Studio(tmp_path_factory.mktemp("shop"), confine=False)
    yield made
    made.scratch.remove()
