"""Which files go to the workers."""

import pytest

from tdab_behave.errors import Refusal
from tdab_behave.runner.cluster.cargo import Cargo, holds_credentials
from tdab_behave.settings import Settings
from tdab_behave.stage.production import Production
from tdab_behave.workspace.store import Entry


def cargo_of(scratch, **settings):
    return Cargo(Production(Settings(**settings), scratch))


def taken(cargo, project):
    return {path.removeprefix(f"{project.path}/".lstrip("/")) for path in cargo.take()[0]}


@pytest.mark.parametrize("path", [".env", "a/.env.local", "prod.env", ".envrc", "tls/server.KEY", ".aws/config"])
def test_credentials_are_known_by_name(path):
    assert holds_credentials(path)


@pytest.mark.parametrize("path", [".env.example", "environment.py", "src/credentials.py", "keys.md", "env/a.txt"])
def test_other_files_are_not(path):
    assert not holds_credentials(path)


def test_a_listed_folder_goes_once_and_without_its_credentials_or_caches(project, scratch):
    for path in ("data/a.csv", "data/deep/b.csv", "data/.env", "data/node_modules/x.js", ".env", "other.txt"):
        project.write(path, path)
    (project.path / "data/innocent.txt").symlink_to("../.env")
    cargo = cargo_of(scratch, cluster_files=("data", ".e*"))
    cargo.add_listed()
    assert taken(cargo, project) == {"data/a.csv", "data/deep/b.csv"}
    cargo.add_listed()
    assert cargo.take() == ({}, ())


def test_a_pattern_that_names_nothing_is_refused(scratch):
    with pytest.raises(Refusal, match='"dta" names no file'):
        cargo_of(scratch, cluster_files=("dta",)).add_listed()


def test_credentials_that_a_trial_needs_are_refused_unless_they_are_declared_test_data(project, scratch):
    file = project.write("katas/shop/start/.env", "KEY=made-up\n")
    start = {".env": Entry(scratch.store.put(file.read_bytes()))}
    with pytest.raises(Refusal, match=r'cluster_fixtures: \["katas/shop/start/.env"\]'):
        cargo_of(scratch).add(file)
    with pytest.raises(Refusal, match=r"workspace/\.env may hold credentials"):
        cargo_of(scratch).add_tree(start)
    cargo = cargo_of(scratch, cluster_fixtures=("katas/shop/start/.env",))
    cargo.add(file)
    cargo.add_tree(start)
    assert taken(cargo, project) == {"katas/shop/start/.env"}
    with pytest.raises(Refusal, match="may hold credentials"):
        cargo.add_named(["judge --env-file=.env"], project.write(".env", "KEY=real\n").parent)
