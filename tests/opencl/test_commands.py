"""Commands, objects and builds."""

from support.harness import program
from support.opencl import record


def test_every_kind_of_command_has_its_bytes_and_times(hetscope):
    record(hetscope, "commands")
    rows = hetscope.query("SELECT kind, bytes, global_size, source FROM commands")
    assert [(row["kind"], row["bytes"] or row["global_size"]) for row in rows] == [
        ("write", 100), ("copy", 200), ("fill", 300), ("read", 400), ("read", 16 * 4 * 2),
        ("map", 500), ("unmap", 500), ("migrate", 8192),
        ("write", 10 * 5 * 16), ("copy", 10 * 5 * 16),
        ("copy", 600), ("fill", 700), ("map", 900), ("unmap", 900),
        ("kernel", "32x1"), ("kernel", "1"), ("barrier", None)]
    assert {row["source"] for row in rows} == {"measured"}
    assert hetscope.value(
        "SELECT count(*) FROM commands JOIN calls ON calls.id = call_id WHERE calls.name LIKE "
        "'clEnqueue%' AND calls.start_ns <= queued_ns AND queued_ns <= submit_ns "
        "AND submit_ns <= commands.start_ns AND commands.start_ns <= commands.end_ns") == len(rows)


def test_times_on_two_devices_are_the_drivers_own(hetscope):
    result = record(hetscope, "timed", env={"POCL_DEVICES": "pthread pthread"})
    rows = hetscope.query("SELECT end_ns - start_ns AS time, queue_id FROM commands")
    assert [row["time"] for row in rows] == [int(line) for line in result.stdout.split()]
    assert [row["queue_id"] for row in rows] == [1, 2, 2, 3, 4, 4]
    assert len(hetscope.report("kernels")) == 2
    gate_opens = hetscope.value("SELECT min(start_ns) FROM calls WHERE name LIKE 'clSetUser%'")
    assert hetscope.value("SELECT end_ns FROM commands WHERE id = 3") > gate_opens
    waits = hetscope.query("SELECT * FROM wait_lists WHERE command_id <= 3")
    assert [(row["command_id"], row["awaited_command_id"]) for row in waits] == [(2, 1), (3, None)]


def test_stamps_of_an_unfinished_command_are_not_believed(hetscope):
    layer = program("opencl/libopencl_stale_stamps.so")
    result = record(hetscope, "timed", env={"OPENCL_LAYERS": layer})
    rows = hetscope.query("SELECT end_ns - start_ns AS time FROM commands")
    assert [row["time"] for row in rows] == [int(line) for line in result.stdout.split()]


def test_without_device_times_commands_have_none(hetscope):
    record(hetscope, "commands", flags=["--no-device-times"])
    assert hetscope.query("SELECT count(*) AS commands, max(start_ns) AS start, source "
                          "FROM commands GROUP BY source") == [
        {"commands": 17, "start": None, "source": "unavailable"}]


def test_an_object_ends_with_its_last_release(hetscope):
    record(hetscope, "commands")
    objects = {row["object"]: row for row in hetscope.query("SELECT * FROM objects")}
    last_release = hetscope.value("SELECT max(id) FROM calls WHERE name = 'clReleaseMemObject'")
    assert objects["Buffer#2"]["release_call_id"] == last_release
    assert objects["Buffer#2"]["size_bytes"] == 8192
    assert objects["Buffer#1"]["released_ns"] is None
    assert objects["Svm#1"]["size_bytes"] == 2048 and objects["Svm#1"]["released_ns"]


def test_programs_keep_source_options_log_and_time(hetscope):
    record(hetscope, "builds")
    rows = hetscope.report("programs")
    assert [(row["step"], row["status"], row["options"] or "") for row in rows] == [
        ("build", "success", "-DWIDTH=4"), ("build", "error", ""), ("build", "success", "-DLATER"),
        ("compile", "success", "-DPART"), ("link", "success", "")]
    assert (rows[0]["source_bytes"], rows[0]["kernels"]) == (40 + (6 << 20) - 1, 2)
    for row in rows:
        call_ns = hetscope.value(f"SELECT end_ns - start_ns FROM calls WHERE id = {row['call_id']}")
        assert abs(row["build_ns"] - call_ns) < 1000
    assert "undeclared_name" in hetscope.run("report", "build-log", "run.hets").stdout
    assert hetscope.value("SELECT name FROM commands") in {"one", "two"}
