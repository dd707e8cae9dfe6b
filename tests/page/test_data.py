"""What the page is given, against a capture whose figures programs/page/scene.c spells out."""

import csv
import io
import os

import pytest

from support.harness import Hetscope
from support.server import make_scene, serving

CALLS = 40000
END_NS = (CALLS + 4) * 1000


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("scene"))
    make_scene(hetscope.folder / "run.hets", CALLS, 1000)
    make_scene(hetscope.folder / "before.hets", 8, 5, 700)
    with serving(hetscope, "run.hets", "before.hets") as server:
        server.hetscope = hetscope
        server.tracks = {track["kind"]: track for track in server.rows("tracks")}
        yield server


def spans(scene, kind, lane=0, **parameters):
    parameters = {"to": END_NS, "width": 100, **parameters}
    rows = scene.rows("spans", tracks=scene.tracks[kind]["id"], **parameters)
    return [row for row in rows if row["lane"] == lane]


def test_threads_stand_above_queues_above_sensors(scene):
    assert list(scene.tracks) == ["samples", "calls", "kernels", "readings"]
    assert scene.tracks["calls"]["lanes"] == 2
    assert scene.tracks["readings"]["peak"] == 90


def test_from_afar_there_is_a_bucket_a_pixel_and_no_call_is_lost(scene):
    buckets = spans(scene, "calls", lane=1)
    assert len(buckets) == 100
    assert sum(bucket["count"] for bucket in buckets) == CALLS
    assert all(abs(bucket["busy_percent"] - 40) <= 13 for bucket in buckets)


def test_from_close_by_each_call_has_its_own_times(scene):
    buckets = spans(scene, "calls", lane=1, **{"from": 7200, "to": 9100}, name="flush")
    assert [(row["id"], row["start_ns"], row["end_ns"]) for row in buckets] == [
        (7, 7000, 7400), (8, 8000, 8400), (9, 9000, 9400)]
    assert buckets[0]["name"] == "clFinish"
    assert not any(row["is_match"] for row in buckets)


def test_a_call_that_never_returned_lasts_to_the_end(scene):
    [call] = spans(scene, "calls")
    assert (call["start_ns"], call["end_ns"]) == (500, END_NS)


def test_a_short_peak_of_a_sensor_stays_in_sight(scene):
    values = [bucket["value"] for bucket in spans(scene, "readings", width=10)]
    assert len(values) <= 11 and values.count(90) == 1 and set(values) == {10, 90}


def test_activity_adds_up_to_the_busy_time(scene):
    pixels = scene.rows("activity", to=END_NS, width=50)
    assert sum(pixel["device"] for pixel in pixels) / 50 == pytest.approx(5 / 8, abs=0.011)


def test_search_steps_both_ways_and_ends(scene):
    def found(**parameters):
        return [row["id"] for row in scene.rows("search", name="FLUSH", **parameters)]

    assert [found(at=6000), found(at=6001), found(at=5999, backward=1)] == [[6], [10], [2]]
    assert found(at=1999, backward=1) == found(at=END_NS) == []


def test_a_command_is_located_where_its_table_says(scene):
    [place] = scene.rows("locate", subject="commands", id=77)
    [row] = scene.hetscope.query("SELECT start_ns, end_ns FROM commands WHERE id = 77")
    assert place.items() >= {**row, "track": scene.tracks["kernels"]["id"]}.items()
    assert scene.rows("locate", subject="calls", id=CALLS + 2) == []


def test_every_view_gives_the_rows_that_report_prints(scene):
    for view in scene.rows("views"):
        printed = scene.hetscope.report(view["name"], capture="before.hets")
        assert scene.rows("view", view=view["name"], capture=1) == printed, view["name"]
        columns = scene.table("view", view=view["name"], capture=1)["columns"]
        assert all(column["help"] for column in columns), view["name"]


@pytest.mark.parametrize("sort, order", [("name", "name COLLATE NOCASE"), ("-id", "id DESC"),
                                         ("-end_ns", "end_ns DESC NULLS LAST")])
def test_sorted_pages_agree_with_sql(scene, sort, order):
    table = scene.table("view", view="calls", sort=sort, offset=9990, limit=30)
    expected = scene.hetscope.query(f"SELECT id FROM calls ORDER BY {order}, id LIMIT 9990, 30")
    assert [cells[0] for cells in table["cells"]] == [row["id"] for row in expected]
    assert table["total"] == CALLS + 1


def test_a_total_is_given_only_where_it_was_counted(scene):
    assert scene.table("view", view="calls", limit=5)["total"] is None
    assert scene.table("view", view="calls", limit=5, find="flush")["total"] == CALLS // 4


def test_csv_holds_every_row_and_no_formula(scene):
    text = scene.send("/api/view?view=commands&csv=1&sort=-id").text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [int(row["id"]) for row in rows] == list(range(CALLS // 4, 0, -1))
    assert rows[0]["name"] == "'=step"


def test_an_integer_that_a_browser_would_round_goes_as_text(scene):
    assert scene.rows("sql", f"SELECT {2**53 + 1} AS n") == [{"n": str(2**53 + 1)}]


def test_the_histogram_holds_each_dispatch_in_its_bin(scene):
    first, *between, last = scene.rows("view", view="durations")
    assert (first["from_ns"], first["dispatches"], first["command_id"]) == (2000, CALLS // 8, 1)
    assert (last["to_ns"], last["dispatches"], last["command_id"]) == (3000, CALLS // 8, 2)
    assert not any(row["dispatches"] for row in between)


def test_a_flame_graph_holds_only_what_is_a_pixel_wide(scene):
    nodes = scene.rows("tree", width=10)
    assert [(node["depth"], node["offset"], node["total"]) for node in nodes] == [
        (0, 0, 100000), (1, 0, 100000), *((2, 10000 * digit, 10000) for digit in range(10))]
    below = scene.rows("tree", width=10, root="11,4")
    assert below[0]["function"] == "digit_3"
    assert [node["samples"] for node in below[1:]] == [10] * 10
    assert scene.rows("tree", root="4") == []


def test_the_range_and_threads_drive_the_tree(scene):
    assert scene.rows("tree", depth=0, to=END_NS // 4)[0]["samples"] == 250
    assert scene.rows("tree", depth=0, tids=71)[0]["samples"] == 0
    inverted = scene.rows("tree", depth=1, inverted=1)
    assert [(node["function"], node["samples"]) for node in inverted[1:]] == [("digit_0", 1000)]


def test_a_compared_tree_carries_the_same_path_from_before(scene):
    nodes = scene.rows("tree", width=10, against=1)
    assert [node["before"] for node in nodes] == [3500, 3500, *[700] * 5, *[0] * 5]


def test_a_growing_capture_is_followed(scene, hetscope):
    whole = (scene.hetscope.folder / "run.hets").read_bytes()
    with open(hetscope.folder / "live.hets", "wb", buffering=0) as live:
        live.write(whole[:len(whole) // 2])
        with serving(hetscope) as server:
            assert [capture["path"] for capture in server.rows("captures")] == ["live.hets"]
            assert not server.rows("run")[0]["is_whole"]
            assert server.rows("sql", "SELECT count(*) AS n FROM calls")[0]["n"] < CALLS
            live.write(whole[os.path.getsize(live.name):])
            server.rows("follow", "")
            assert server.rows("run")[0]["is_whole"]
            assert server.rows("sql", "SELECT count(*) AS n FROM calls")[0]["n"] == CALLS + 1
