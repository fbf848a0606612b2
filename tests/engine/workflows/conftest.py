import pytest


@pytest.fixture
def workspace(workspace, linger):
    return linger(workspace)
