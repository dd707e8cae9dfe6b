"""`record --opengl` on programs whose calls, frames and objects are known."""

import json
import re
import xml.etree.ElementTree as ElementTree

import pytest

from support.harness import BUILD, program
from support.opengl import ONLY_OPENGL, SOFTWARE, record, record_as_alone, run_alone


def arguments(hetscope, name):
    return [row["args"] for row in hetscope.query(
        f"SELECT args FROM calls WHERE name = '{name}' ORDER BY id")]


def notes(hetscope, view):
    result = hetscope.run("report", view, "run.hets")
    return result.stdout + result.stderr


def test_the_program_sees_its_own_names_queries_and_errors(hetscope):
    output = record_as_alone(hetscope, "introspects")
    assert "matrix 1 0.5 -1 -1.25\ntexels efghEFGH\n" in output
    assert "current 40, samples 256, clock" in output and "error 0x500, then 0" in output
    assert arguments(hetscope, "glOrtho") == [
        "left=-1, right=3, bottom=-2, top=6, zNear=0.5, zFar=4.5"]
    assert arguments(hetscope, "glTexParameteri")[0] == (
        "target=GL_TEXTURE_2D, pname=GL_TEXTURE_MIN_FILTER, param=GL_NEAREST")
    assert arguments(hetscope, "glCopyImageSubData")[0].endswith("srcHeight=1, srcDepth=1")
    assert arguments(hetscope, "glGenQueries")[0] == "n=3 -> [1, 2, 3]"
    assert hetscope.value("SELECT status_name FROM calls WHERE status") == "GL_INVALID_ENUM"
    quads = hetscope.query("SELECT vertices, source FROM draws WHERE mode = 'GL_QUADS'")
    assert quads == [{"vertices": 4, "source": "measured"}] * 2
    deprecated = {row["name"]: row["calls"] for row in hetscope.report("deprecated-calls")}
    assert deprecated["glVertex2f"] == 13 and "glClear" not in deprecated


@pytest.mark.parametrize("mode", ["desktop", "es", "finish"])
def test_frames_lead_to_the_slowest(hetscope, mode):
    record_as_alone(hetscope, "frames", mode)
    frames = hetscope.report("frames")
    assert sorted(frame["frame"] for frame in frames) == list(range(1, 11))
    assert {(frame["draws"], frame["vertices"], frame["calls"], frame["redundant_calls"])
            for frame in frames} == {(2, 3 + 30 * 4, 10, 1)}
    times = [frame["duration_ns"] for frame in frames]
    assert times == sorted(times, reverse=True) and frames[0]["percentile"] == 100
    assert next(frame for frame in frames if frame["frame"] == 7)["duration_ns"] >= 2e8
    [summary] = hetscope.report("frame-times")
    assert [summary[name] for name in ("p50_ns", "p90_ns", "p99_ns", "slowest_frame")] == [
        times[5], times[1], times[0], frames[0]["frame"]]
    text = notes(hetscope, "frames")
    assert ("never swaps" in text) == (mode == "finish")
    inside = hetscope.report("draws", *re.search(r"`(--from .*?)`", text)[1].split())
    assert [draw["frame"] for draw in inside] == [frames[0]["frame"]] * 3
    assert sum(draw["gpu_ns"] for draw in inside) == frames[0]["gpu_ns"] > 0
    # The GPU's clock was set on ours: everything ran before the pixel came back.
    assert hetscope.value("SELECT (SELECT max(gpu_start_ns) FROM draws) - 20000000 < end_ns "
                          "FROM calls WHERE name = 'glReadPixels'")
    assert [(group["name"], group["depth"], group["count"], group["draws"])
            for group in hetscope.report("debug-groups")] == [("scene", 0, 10, 20),
                                                              ("crowd", 1, 10, 10)]
    assert [(row["size"], row["draws"]) for row in hetscope.report("batches")] == [
        ("0 to 9", 10), ("100 to 999", 10)]


def test_statistics_export_and_privacy(hetscope):
    record_as_alone(hetscope, "frames")
    kinds = {row["kind"]: row["calls"] for row in hetscope.report("call-kinds")}
    assert [kinds[kind] for kind in ("draw", "clear", "swap", "uniform", "debug")] == [
        20, 10, 10, 10, 40]
    assert arguments(hetscope, "glClear")[0] == "mask=GL_COLOR_BUFFER_BIT|GL_DEPTH_BUFFER_BIT"
    assert arguments(hetscope, "glPushDebugGroup")[0].endswith('message="scene"')
    assert arguments(hetscope, "glUniform4f")[0] == "location=0"
    assert "uniform vec4 tint" in hetscope.report("shader-source")[1]["source"]
    hetscope.run("export", "run.hets", "--to", "chrome", "-o", "trace.json")
    events = json.loads((hetscope.folder / "trace.json").read_text())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events
              if event["name"] == "thread_name"}
    counts = [sum(event["ph"] == "X" and tracks[event["tid"]] == f"GLContext#1 {what}"
                  for event in events) for what in ("frames", "debug groups", "draws")]
    assert counts == [10, 20, 30]

    record_as_alone(hetscope, "frames", flags=["--arg-values", "--no-device-times"])
    assert arguments(hetscope, "glUniform4f")[0] == "location=0, v0=0.1, v1=0.5, v2=0, v3=1"
    assert {frame["gpu_ns"] for frame in hetscope.report("frames")} == {None}
    assert "timing was turned off" in notes(hetscope, "frames")


def test_only_what_is_surely_redundant_is_called_so(hetscope):
    record_as_alone(hetscope, "state")
    calls = hetscope.query("SELECT name FROM calls WHERE args LIKE '%-> redundant' ORDER BY id")
    assert [call["name"] for call in calls] == ["glEnable", "glClearColor", "glBindTexture",
                                                "glBindBuffer"]
    assert sum(row["redundant"] for row in hetscope.report("state-changes")) == 4


@pytest.mark.parametrize("mode", ["desktop", "es"])
def test_objects_have_their_sizes_and_leaks_are_found(hetscope, mode):
    record_as_alone(hetscope, "objects", mode)
    sizes = {row["object"]: row["size_bytes"] for row in hetscope.report("memory")}
    assert [sizes[name] for name in ("Texture#1", "Texture#2", "Texture#3", "GLBuffer#1",
                                     "Renderbuffer#1")] == [4 * (32 + 8 + 2 + 1), 96, 24, 12, 400]
    assert hetscope.value("SELECT name FROM objects WHERE object = 'Texture#1'") == "picture"
    leak = hetscope.value("SELECT message FROM findings WHERE rule = 'leak'")
    assert leak.startswith("10 textures never deleted, holding 10.0 KiB")


def test_contexts_on_several_threads_and_one_destroyed_in_flight(hetscope):
    record_as_alone(hetscope, "contexts")
    assert [row["frames"] for row in hetscope.report("frame-times")] == [6, 20, 20, 20, 20]
    assert hetscope.value("SELECT count(DISTINCT tid) FROM draws "
                          "WHERE context = 'GLContext#1'") == 4
    assert hetscope.value("SELECT count(*) FROM objects WHERE released_ns IS NULL") == 0
    assert hetscope.query("SELECT source FROM draws WHERE context = 'GLContext#6'")[-1] == {
        "source": "unavailable"}
    assert "GLContext#6 has draws without GPU times" in notes(hetscope, "draws")


@pytest.mark.parametrize("loader", ["glfw", "sdl", "epoxy", "dlopen"])
def test_each_way_of_finding_functions(hetscope, display, loader):
    assert record_as_alone(hetscope, f"through_{loader}", env=display) == "153 102 255\n"
    assert arguments(hetscope, "glClearColor")[-1] == "red=0.6, green=0.4, blue=1, alpha=1"
    assert hetscope.value("SELECT count(*) FROM calls WHERE name = 'glReadPixels'") == 3


def test_nothing_is_hooked_without_the_flag(hetscope):
    hetscope.record(program("opengl/state"), flags=["--no-cpu", "--no-power"], env=SOFTWARE)
    assert hetscope.value("SELECT count(*) FROM calls") == 0
    assert "--opengl" in hetscope.value("SELECT remedy FROM gaps WHERE subject = 'opencl'")
    assert "record them with --opengl" in notes(hetscope, "frames")


def test_no_display_and_no_driver(hetscope):
    result = record(hetscope, "glxgears", env={"DISPLAY": ""}, status=255)
    assert "made no OpenGL call" in result.stderr and "xvfb-run" in result.stderr
    missing = {"DISPLAY": "", "__EGL_VENDOR_LIBRARY_DIRS": str(hetscope.folder)}
    assert "no OpenGL" in record(hetscope, program("opengl/state"), env=missing, status=3).stderr
    assert arguments(hetscope, "eglInitialize")[0].endswith("-> EGL_FALSE")
    rows = {row["name"]: row for row in hetscope.rows("info", env=missing)}
    assert "DISPLAY is not set" in rows["OpenGL through GLX"]["reason"]
    assert rows["OpenGL through EGL"]["value"] == "unavailable"
    assert "needs a program" in hetscope.run("record", "--opengl", "--system", status=2).stderr


def test_info_agrees_with_glxinfo(hetscope, display):
    rows = hetscope.rows("info", env={**SOFTWARE, **display})
    facts = [(row["name"], row["value"]) for row in rows
             if row["section"] == "OpenGL on the display"]
    peer = run_alone("glxinfo", env=display).stdout
    assert f"OpenGL renderer string: {dict(facts)['renderer']}\n" in peer
    assert f"\n{dict(facts)['pixel_formats']} GLXFBConfigs:" in peer
    listed = peer.split("\nOpenGL extensions:")[1].split("\n\n")[0]
    assert {value for name, value in facts if name == "extension"} == set(
        re.findall(r"\w+", listed))


@pytest.mark.plain_only
def test_the_table_has_every_function_of_the_registry():
    table = (BUILD / "generated" / "opengl_calls.inc").read_text()
    names = {name.text for file in ("gl.xml", "glx.xml") for name in ElementTree.parse(
        f"/usr/share/khronos-api/{file}").iterfind("commands/command/proto/name")}
    assert len(names) > 3000 and names <= set(re.findall(r'^"(\w+)\\0"', table, re.M))


def test_a_window_of_time_holds_whole_frames_only(hetscope):
    hetscope.run("record", "-o", "run.hets", *ONLY_OPENGL, "--paused", "--",
                 program("opengl/pauses"), env=SOFTWARE)
    assert [frame["vertices"] for frame in hetscope.report("frames")] == [3, 3]
    assert [draw["frame"] for draw in hetscope.report("draws")] == [None, 1, 2, None]


def test_more_draws_than_queries_are_timed_or_told_of(hetscope):
    record_as_alone(hetscope, "crowd")
    draws = hetscope.query("SELECT gpu_ns FROM draws ORDER BY call_id")
    untimed = sum(draw["gpu_ns"] is None for draw in draws)
    assert len(draws) == 12001 and untimed <= 12000 - 4096 and draws[-1]["gpu_ns"] is not None
    assert ("waited for the GPU" in notes(hetscope, "draws")) == (untimed > 0)


@pytest.mark.parametrize("version, is_timed", [("2.0", False), ("3.0", True)])
def test_old_embedded_versions_get_no_error_of_ours(hetscope, version, is_timed):
    output = record_as_alone(hetscope, "oldest", env={"MESA_GLES_VERSION_OVERRIDE": version})
    assert output == "error 0\n"
    assert (hetscope.value("SELECT gpu_ns FROM draws") is not None) == is_timed
    assert ("no timestamp queries" in notes(hetscope, "draws")) != is_timed
