import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def analyze(hetscope):
    """Writes the source to k.cl, and gives the rows."""
    def run(source, *arguments, target="gfx1100", name="k.cl", **options):
        path = hetscope.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return hetscope.rows("analyze", name, "--target", target, *arguments, **options)
    return run


@pytest.fixture
def require_target(hetscope):
    """Skips unless the target has all that it can use, or at least all but `but`."""
    def require(name, but=None):
        [row] = [r for r in hetscope.rows("analyze", "--list-targets") if r["target"] == name]
        if row["needs"] and not (but and but in row["needs"]):
            pytest.skip(row["needs"])
    return require
