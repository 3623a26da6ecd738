"""Fixtures for all tests. `project` is a user's project in a temporary folder, driven through the real commands."""

import pytest
from projects import SHARED, Project

from tdab_behave.workspace.scratch import Scratch


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "shop").mkdir(exist_ok=True)
    made = Scratch(tmp_path / "shop")
    yield made
    made.remove()


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test data is not beside this checkout, in ../shared")
    return SHARED
