import pytest

from support.kernels import Engine


@pytest.fixture(scope="session")
def engine():
    return Engine()
