"""DAP, through VS Code's test client. test_console.py has the hand calculation."""

import base64
import json
import re
import struct
import subprocess
from pathlib import Path

import pytest

from support.debugging import BLUR, BLUR_SOURCE, SCENES, assert_in_order
from support.harness import ROOT, TIMEOUT_SECONDS


def drive(hetscope, *arguments):
    command = ["node", Path(__file__).parent / "dap_client.js", hetscope.path, *map(str, arguments)]
    result = subprocess.run(command, cwd=hetscope.folder, text=True, capture_output=True,
                            timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0 and not result.stderr, result.stderr
    return json.loads(result.stdout)


def test_the_planted_bug_is_found(hetscope):
    seen = drive(hetscope, "blur", BLUR, BLUR_SOURCE)
    hit = seen["hit"]
    assert (hit["reason"], hit["line"]) == ("breakpoint", 25) and "7,1,0" in hit["thread"]
    assert hit["hitBreakpointIds"] == [seen["set"][0]["id"]]
    assert hit["frames"][0]["source"]["path"] == str(BLUR_SOURCE)
    assert [frame["name"] for frame in hit["frames"][:4]] == [
        "blur", "clEnqueueNDRangeKernel", "blur", "main"]
    assert [change["verified"] for change in seen["changes"][:2]] == [True, False]
    assert [seen["locals"][name]["value"] for name in ("x", "y", "column")] == ["7", "1", "8"]
    assert [seen["row"][f"[{index}]"]["value"] for index in (7, 8, 9)] == ["38", "39", "24"]
    assert (seen["inside"]["line"], seen["right"], seen["outer"]) == (6, "24", "40")
    assert "nothing" in seen["unknown"] and seen["out"]["frames"][0]["name"] == "blur"
    assert (seen["writer"]["reason"], seen["writer"]["line"]) == ("data breakpoint", 22)
    assert (seen["index"], seen["back"]["line"]) == ("24", 21)
    assert "7,2,0" in seen["item"]["thread"] and "0,2 |  32  32" in seen["grid"]
    assert_in_order(seen["output"], "Values come from a replay", "matches the device's",
                    "[stdout]out[39] is 35")
    assert seen["exitCode"] == 1


def test_calls_errors_objects_and_sources(hetscope):
    seen = drive(hetscope, "faults", SCENES)
    assert "not found" in seen["missing"]
    assert [(seen[stop]["reason"], seen[stop]["frames"][0]["name"])
            for stop in ("entry", "call", "error")] == [
        ("entry", "clGetPlatformIDs"), ("function breakpoint", "clSetKernelArg"),
        ("exception", "clSetKernelArg")]
    assert "arg_index=1" in seen["call"]["text"]
    assert "CL_INVALID_ARG_INDEX" in seen["info"]["description"]
    assert list(seen["objects"]) == ["Queue#1", "Buffer#1", "Program#1"]
    assert list(seen["elements"]) == ["[1022]", "[1023]"]
    assert seen["source"].startswith("kernel void advance(") and seen["exitCode"] == 137


def test_memory(hetscope):
    data = drive(hetscope, "memory", SCENES)["bytes"]["data"]
    assert base64.b64decode(data) == struct.pack("<2h", -120, -130)


def test_attach_pause_and_disconnect(hetscope):
    with subprocess.Popen([SCENES, "loop"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as service:
        try:
            service.stdout.readline()
            seen = drive(hetscope, "attach", SCENES, service.pid)
            assert service.communicate(b"\n", TIMEOUT_SECONDS)[0] == b"done\n"
        finally:
            service.kill()
    for stop in (seen["first"], seen["paused"]):
        assert stop["reason"] == "pause" and "loop" in [frame["name"] for frame in stop["frames"]]


def framed(*bodies):
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)


def test_bad_requests_are_refused_one_by_one(hetscope):
    requests = ["{", "[]", '{"seq":3,"command":"fly"}', '{"seq":4,"command":"next"}',
                '{"seq":5,"command":"launch","arguments":{"program":"ls","args":[1]}}',
                '{"seq":6,"command":"threads"}']
    output = hetscope.run("debug", "--dap", input=framed(*requests)).stdout
    answers = [json.loads(body) for body in re.split(r"Content-Length: \d+\s+", output)[1:]]
    assert [answer["success"] for answer in answers] == [False] * 5 + [True]
    assert_in_order(" ".join(answer["message"] for answer in answers[:5]), "not JSON", "no command",
                    "fly", "must follow launch", "list of strings")


@pytest.mark.parametrize("text, words", [
    ("Content-Length: 99999999999999999999999\r\n\r\n", "at most"),
    ("break main\n", "not a DAP message"),
    ("x" * 5000, "headers can have at most"),
    ("Content-Length: 9\r\n\r\n{}", "in the middle"),
], ids=["huge", "console", "endless", "cut"])
def test_a_broken_stream_ends_the_adapter(hetscope, text, words):
    assert words in hetscope.run("debug", "--dap", input=text, status=1).stderr


def test_the_extension_starts_the_adapter(hetscope):
    script = """
        const Module = require("module"), load = Module._load, made = {};
        const vscode = {
          debug: { registerDebugAdapterDescriptorFactory: (type, factory) => made[type] = factory },
          commands: { registerCommand: (name) => made[name] = true },
          workspace: { getConfiguration: () => ({ get: () => "/opt/hetscope" }) },
          DebugAdapterExecutable: class { constructor(...all) { this.all = all; } } };
        Module._load = (name, ...rest) => name === "vscode" ? vscode : load(name, ...rest);
        require(process.argv[1]).activate({ subscriptions: [] });
        console.log(JSON.stringify([Object.keys(made),
                                    made.hetscope.createDebugAdapterDescriptor({}).all]));"""
    folder = ROOT / "editors" / "vscode"
    names, started = json.loads(subprocess.check_output(["node", "-e", script, folder]))
    offered = json.loads((folder / "package.json").read_text())["contributes"]
    assert names == [offered["debuggers"][0]["type"], offered["commands"][0]["command"]]
    assert started == ["/opt/hetscope", ["debug", "--dap"]]
