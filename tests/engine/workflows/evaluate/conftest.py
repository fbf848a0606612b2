import pytest

from tests.engine.workflows.evaluate.streets import write_streets


@pytest.fixture(scope="session")
def streets(tmp_path_factory):
    return write_streets(tmp_path_factory.mktemp("streets"))
