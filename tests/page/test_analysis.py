"""The Analyze mode's data: the command line's figures, and no file that a request names."""

import pytest

from support.server import serving

SOURCE = '#include "factor.h"\nkernel void scale(global float *v) { v[get_global_id(0)] *= F; }\n'


@pytest.fixture
def headers(tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers/factor.h").write_text("#define F 3.5f\n")
    return tmp_path / "headers"


def test_it_gives_what_analyze_prints_and_follows_each_change(hetscope, headers):
    (hetscope.folder / "kernel.cl").write_text(SOURCE)
    [printed] = hetscope.rows("analyze", "kernel.cl", "--target", "gfx906", "-I", headers,
                              env={"XDG_CACHE_HOME": str(hetscope.folder)})
    with serving(hetscope, "-I", headers) as server:
        def summary(source, **parameters):
            return server.rows("analysis", source, view="summary", targets="gfx906", **parameters)

        [row] = summary(SOURCE)
        figures = ["kernel", "vgprs", "sgprs", "code_bytes", "occupancy_percent"]
        assert [row[name] for name in figures] == [printed[name] for name in figures]
        assert summary(SOURCE, options="-Dscale=other")[0]["kernel"] == "other"
        assert summary(SOURCE.replace("scale", "third"))[0]["kernel"] == "third"


def test_a_request_cannot_make_the_compiler_read_a_file(hetscope, headers):
    with serving(hetscope) as server:
        for source, options in [(SOURCE, f"-I{headers}"), (SOURCE, f"-I {headers}"),
                                (SOURCE.replace("factor.h", f"{headers}/factor.h"), ""),
                                (SOURCE.replace("factor.h", "headers/factor.h"), "")]:
            asked = {"targets": "gfx906", "options": options}
            assert server.rows("analysis", source, view="summary", **asked) == []
            [message, *_] = server.rows("analysis", source, view="messages", **asked)
            assert (message["severity"], message["line"]) == ("error", 1)
        refused = server.send(f"/api/analysis?view=isa&options=-include+{headers}/factor.h", SOURCE)
        assert refused.status != 200 and "-include" in refused.text
