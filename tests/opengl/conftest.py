import pytest

from support.opengl import own_display


@pytest.fixture(scope="session")
def display():
    with own_display() as environment:
        yield environment
