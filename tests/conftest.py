"""Fixtures for tests that run hetscope as users do. HETSCOPE_BUILD names the build under test."""

import os

import pytest

from support.harness import ROOT, Hetscope


def pytest_configure(config):
    config.addinivalue_line("markers", "plain_only: gains nothing from a second run, sanitized")


def pytest_collection_modifyitems(items):
    if os.environ.get("HETSCOPE_SANITIZED"):
        items[:] = [item for item in items if not item.get_closest_marker("plain_only")]


@pytest.fixture(scope="session", autouse=True)
def kernel_cache():
    """PoCL compiles each kernel once for all tests, and leaves the home folder alone."""
    os.environ["POCL_CACHE_DIR"] = str(ROOT / "build" / "kernel-cache")


@pytest.fixture(scope="session", autouse=True)
def no_downloads():
    os.environ.pop("DEBUGINFOD_URLS", None)


@pytest.fixture
def hetscope(tmp_path):
    return Hetscope(tmp_path)
