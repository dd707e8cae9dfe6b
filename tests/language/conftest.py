import pytest

from support.kernels import Device, Engine


@pytest.fixture(scope="session")
def engine():
    return Engine()


@pytest.fixture(scope="session")
def device():
    return Device("libOpenCL.so.1")
