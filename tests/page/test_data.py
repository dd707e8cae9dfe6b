"""What the page is given, against a capture whose figures programs/page/scene.c spells out."""

import csv
import io
import os

import pytest

from support.harness import Hetscope, program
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


def test_a_row_is_found_by_its_id(scene):
    # The call that never returns comes first in time.
    assert scene.rows("position", view="calls", id=30000) == [{"position": 30000}]
    assert scene.rows("position", view="commands", id=77) == [{"position": 76}]
    assert scene.rows("position", view="calls", id=30000, to=1000) == []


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


def test_sql_under_a_filter_has_the_rows_of_each_view(scene):
    narrowed = {"capture": 1, "from": 3500, "to": 6500}
    for view in scene.rows("views"):
        asked = scene.rows("sql", f"SELECT * FROM \"{view['table_name']}\"", **narrowed)
        shown = scene.rows("view", view=view["name"], **narrowed)
        assert sorted(asked, key=str) == sorted(shown, key=str), view["name"]


def test_a_join_obeys_the_filter_unless_it_names_the_whole(scene):
    # The kernel of call 4 runs from 4.5 to 6.5 us, and that of call 8 from 8.5 us.
    join = "SELECT calls.id FROM commands CROSS JOIN {} AS calls ON calls.id = call_id"
    narrowed = {"from": 5000, "to": 13000}
    assert scene.rows("sql", join.format("calls"), **narrowed) == [{"id": 8}, {"id": 12}]
    assert scene.rows("sql", join.format("whole.calls"), **narrowed)[0] == {"id": 4}
    assert scene.rows("sql", "SELECT id FROM calls WHERE id = 4", **narrowed) == []
    assert scene.rows("sql", "SELECT id FROM calls", tids=71) == []
    printed = scene.hetscope.run("query", "run.hets", "--from", "0.000005", "--to", "0.000013",
                                 "--format", "csv", join.format("calls"))
    assert printed.stdout.split() == ["id", "8", "12"]


def test_a_capture_is_compared_with_another_range_of_itself(scene):
    sides = {"against": 0, "to": END_NS // 4, "before_from": 0, "before_to": END_NS // 2}
    [root] = scene.rows("tree", depth=0, **sides)
    assert (root["before"], root["total"]) == (500 * 100, 250 * 100)
    [row] = [row for row in scene.rows("diff", **sides) if row["name"] == "CPU time"]
    assert (row["before_ns"], row["after_ns"]) == (500 * 100, 250 * 100)
    assert "had ended" in scene.send(f"/api/diff?against=1&from={END_NS // 2}").text
    assert "no thread like 71" in scene.send("/api/diff?against=1&tids=71").text


def test_a_thread_is_compared_with_its_counterpart(hetscope):
    for name in ["before.hets", "after.hets"]:
        hetscope.record(program("page/leaky"), flags=["--no-cpu"])
        [caller] = hetscope.query("SELECT DISTINCT tid FROM calls")
        (hetscope.folder / "run.hets").rename(hetscope.folder / name)
    with serving(hetscope, "after.hets", "before.hets") as server:
        calls = [row for row in server.rows("diff", against=1, tids=caller["tid"])
                 if row["kind"] == "call"]
    assert calls and all(row["before_count"] == row["after_count"] for row in calls)


def test_the_explorer_lists_kernels_and_objects(scene):
    assert scene.rows("kernel_names") == [
        {"name": "=step", "dispatches": CALLS // 4, "total_ns": CALLS // 4 * 2500}]
    kinds = {row["kind"]: row for row in scene.rows("object_kinds")}
    assert list(kinds) == ["Device", "Queue", "Kernel"]
    assert [row["name"] for row in scene.rows("objects", kind=kinds["Kernel"]["id"])] == ["=step"]


def test_a_filter_takes_an_objects_label_whole(scene):
    labels = "SELECT 'a=Buffer#12' AS t UNION SELECT 'GLBuffer#1' UNION SELECT 'Buffer#12 Buffer#1'"
    assert scene.rows("sql", labels, find="buffer#1") == [{"t": "Buffer#12 Buffer#1"}]
    assert len(scene.rows("sql", labels, find="buffer#")) == 3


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
