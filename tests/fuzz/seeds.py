"""seeds.py BUILD FUZZ_BUILD NAME: prepares a fuzz target, with the plain build's help.

It writes seeds to FUZZ_BUILD/corpus/NAME, the words that the parser knows to FUZZ_BUILD/NAME.dict,
and beside the target the captures that it acts on. All come from the samples and the sources.
"""

import json
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, FUZZ_BUILD = (Path(folder).resolve() for folder in sys.argv[1:3])
STAGE = FUZZ_BUILD / "tests" / "fuzz"
BLUR = ROOT / "samples" / "blur.cl"
EXPRESSIONS = ["i + N * 2", "v.xy * (float2)(1, 2)", "p[1]@2", "(uchar)s.weight", "*&s", "in[x]",
               "TWICE(a[i % 3])", "i > 0 ? sqrt(v.w) : -1.5e3f", "sizeof(long) << 2",
               "get_global_id(0)"]


def run(*command, **options):
    return subprocess.run(command, cwd=STAGE, check=True, stdout=subprocess.PIPE, **options).stdout


def recorded(sample, *flags, name=None):
    path = STAGE / f"{name or sample}.hets"
    if not path.exists():
        # blur fails on purpose.
        subprocess.run([BUILD / "hetscope", "record", "--quiet", "-o", path, *flags, "--",
                        BUILD / sample], stdout=subprocess.DEVNULL)
    return path.read_bytes()


def stage():
    if not (STAGE / "hetscope-kernel").exists():
        (STAGE / "hetscope-kernel").symlink_to(BUILD / "hetscope-kernel")
    return [recorded("blur", "--snapshot"), recorded("matmul")]


def scripts():
    return [random.Random(seed).randbytes(64 << seed % 6) for seed in range(30)]


def answer():
    def words(*values):
        return struct.pack(f"<{len(values)}q", *values)
    place = b"program-1.cl\0" + words(1)
    finding = b"data-race\0two writes\0a\0" + 2 * (place + words(1, 2, 0)) + words(3)
    grid = words(0, 0, 0, 0, 0, 2, 1, 1, 1, 1, 1, 2, 1, 1, *[0] * 12) + b"int\0"
    return [b"\0\1" + words(*[1] * 10) + b"\0\0" + words(0, 1) + finding,
            b"\1\1" + bytes(8 * 15 + 1 + 8 * 4 + 3), b"\2\1" + bytes(8 * 6 + 4),
            b"\3\1" + grid + 2 * words(0, 1, 0, 0, 0), b"\1\0cause\0remedy\0"]


def capture():
    """The last byte is the share: 29 loads snapshots, and 30 gathers programs."""
    run(BUILD / "bench/crowded_capture", "crowd.hets", "8")
    crowd = (STAGE / "crowd.hets").read_bytes()
    stage()
    blur = recorded("blur", "--snapshot", "--no-cpu", "--no-power", name="small")
    return [*(crowd + bytes([share]) for share in range(32)), blur + b"\35", blur + b"\36",
            (ROOT / "tests/captures/version-1.hets").read_bytes() + b"\0"]


def console():
    stage()
    return ["break 22 if x == 7\ncontinue\nlocals\nbt", "item 7,1\nnext 3\nwatch x\nrc\nup\nlist",
            "grid all x\nwho out[39]\ndisplay y\nstep", "x in float4 offset=4 stride=8 width=3 hex",
            "x out@before first=2 count=9", "save out a.png width=32 channels=r slice=0",
            "set format json\ninfo explorer\ninfo kernels", "break blur:20\nignore 1 2\ndisable 1",
            "break clEnqueue*\nhelp break\ncompare", *(f"print {text}" for text in EXPRESSIONS)]


def dap():
    stage()
    requests = {
        "initialize": {"linesStartAt1": False, "pathFormat": "path"},
        "launch": {"program": "a", "args": ["b"], "env": {"A": "1"}},
        "setBreakpoints": {"source": {"path": "blur.cl", "sourceReference": 1},
                           "breakpoints": [{"line": 22, "condition": "x", "hitCondition": "2"}]},
        "setFunctionBreakpoints": {"breakpoints": [{"name": "blur"}]},
        "setExceptionBreakpoints": {"filters": ["error"]},
        "dataBreakpointInfo": {"name": "x", "variablesReference": 1},
        "setDataBreakpoints": {"breakpoints": [{"dataId": "x"}]},
        "stackTrace": {"startFrame": 0, "levels": 5},
        "source": {"sourceReference": 1},
        "variables": {"variablesReference": 1, "start": 0, "count": 4, "format": {"hex": True}},
        "evaluate": {"expression": "in[1]@4", "frameId": 1, "context": "repl"},
        "readMemory": {"memoryReference": "Buffer#1", "offset": 4, "count": 16},
        "selectWorkItem": {"x": 7, "y": 1, "z": 0},
        "next": {},
    }
    lines = [json.dumps({"seq": 1, "command": command, "arguments": arguments})
             for command, arguments in requests.items()]
    scopes = '{"command":"stackTrace"}\n{"command":"scopes","arguments":{"frameId":1}}\n'
    return [f"Content-Length: {len(lines[0])}\r\n\r\n{lines[0]}", *(scopes + x for x in lines)]


def definition():
    return [f"blur\n{BLUR.read_text()}",
            "f\n#define A \\\n'\\''\n/* f() */ \"f(\" // f\n__kernel void f(int a) {}"]


def expression():
    return EXPRESSIONS


def http():
    stage()
    span = "&from=1000&to=4000000000&width=300"
    views = re.findall(r'\.name = "([a-z-]+)"', "".join(
        path.read_text() for path in (ROOT / "src/views").glob("*.c")))
    return [*(f"view&view={view}&sort=-name&find=a&offset=1&limit=9{span}" for view in views),
            "view&view=calls&csv=1&tids=1,2&name=cl*&find=x&find_in=name&capture=1", "run",
            "tracks",
            f"spans&tracks=0,1,2,3,4{span}", f"activity{span}", "search&name=cl&at=5&backward=1",
            "locate&subject=call&id=3", f"tree&root=1,2&depth=9&inverted=1&against=1{span}",
            "frames&stack=2", "excerpt&file=1&line=30", "diff&against=1", "follow",
            "snapshot_source&capture=1&command=2",
            "sql&sort=name\nSELECT * FROM calls WHERE id > 2 AND name = 'clFinish' ORDER BY 3",
            "debug_action&action=break\n22 if x", "debug_action&action=item&item=7,1,0",
            "debug_action&action=who&frame=0\nout[3]",
            "debug_view&view=grid&subject=x&whole_range=1",
            "debug_view&view=contents&subject=in&type=half&first=1&count=4&rows=2&pitch=8",
            *(f"debug_memory&subject=out&format={ending}&type=uchar4&width=8&stride_bytes=8"
              "&offset_bytes=4&slice=0&channels=rg" for ending in ["png", "npy", "csv", "raw"])]


def includes():
    return ['-I x -DN=a\0#define S(x) #x\n#define H(x) S(x.h)\n#include H(N)\0#include "../b.h"\0'
            '#define J(a, ...) a##__VA_ARGS__\n# include <c.h> /* c */\0#include \\\r\n"x/a.h"',
            f"\0{BLUR.read_text()}"]


def listing():
    return [run(BUILD / "hetscope", "analyze", BLUR, "-t", target, "--show", view)[:4096]
            for target, view in [("gfx1100", "isa"), ("gfx942", "il"), ("sm_90", "il")]]


def perf_import():
    for flags in ["-g"], ["--call-graph=dwarf,256", "-d", "--switch-events"]:
        for output in "perf.data", "-":
            piped = run("perf", "record", "-q", "-N", "-e", "cpu-clock:u", *flags, "-o", output,
                        "--", "sh", "-c", "exec >/dev/null; seq 200000")
            yield piped or (STAGE / output).read_bytes()


def printing():
    return [form + b"\0" + bytes(range(1, 65)) for form in
            [b"%d %5.2f %s\n", b"%v4hlf %#v2hhx", b"%-+08ld %c %p %%", b"%.3v16hu %a %G"]]


def project():
    text = (ROOT / "tests/projects/version-1.ini").read_text()
    return [f"{text}\0A=1 'b c'", "\ufeff" + text.replace("\n", "\r\n") + "\0yes"]


def snapshot():
    return [*scripts(), "S(x) #x\nJ(a, ...) a##__VA_ARGS__\nS(J(a, b))"]


def spirv():
    (STAGE / "seed.glsl").write_text("""#version 450
        layout(binding = 0) uniform sampler2D pictures[3];
        layout(set = 1, binding = 2) buffer Values { vec4 values[]; };
        layout(push_constant) uniform Pushed { mat4 turn; };
        #ifdef DRAWS
        layout(location = 1) in vec3 given;
        layout(location = 0) out vec4 made;
        #endif
        void main() { values[0] = turn * textureLod(pictures[1], vec2(0), 0); }""")
    for flags in ["-S", "comp"], ["-S", "vert", "-DDRAWS"], ["-S", "frag", "-DDRAWS"]:
        run("glslangValidator", "-V", *flags, "-o", "seed.spv", "seed.glsl")
        yield (STAGE / "seed.spv").read_bytes()


def unwind_rules():
    for section in ".eh_frame", ".text":
        run("objcopy", "-O", "binary", "-j", section, BUILD / "matmul", "section")
        yield (STAGE / "section").read_bytes()[:4096]


def wire():
    return [b"".join(struct.pack("<III", kind, 4, 7) for kind in range(11))]


def words():
    return ["a 'b c' \"d\\\"\" -D x=1", "8,8,1", "n=4 x=1.5", "amd,sm_90", "é\r\n".encode("utf-16")]


# Each target's seeds, and the sources whose quoted texts make its dictionary.
TARGETS = {
    "answer": (answer, ["inspection/faults*"]),
    "capture": (capture, []),
    "console": (console, ["debug/console/*", "debug/views/*", "debug/breakpoint*"]),
    "dap": (dap, ["debug/dap/*"]),
    "definition": (definition, ["debug/definition*"]),
    "expression": (expression, ["expression/*"]),
    "http": (http, ["server/*", "views/*", "debug/views/*"]),
    "includes": (includes, ["snapshot/includes*", "snapshot/macros*"]),
    "listing": (listing, ["analysis/listing*", "analysis/liveness*", "analysis/opcodes*"]),
    "perf_import": (perf_import, []),
    "printing": (printing, []),
    "project": (project, ["project/*"]),
    "ring": (scripts, []),
    "snapshot": (snapshot, []),
    "spirv": (spirv, []),
    "unwind_rules": (unwind_rules, []),
    "wire": (wire, []),
    "words": (words, ["analysis/target*"]),
}
EDGES = {str(2 ** bits - less) for bits in (16, 31, 32, 48, 59, 62, 63, 64) for less in (0, 1)}


def main(name):
    os.environ.pop("DEBUGINFOD_URLS", None)
    make_seeds, patterns = TARGETS[name]
    corpus = FUZZ_BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(make_seeds()):
        (corpus / f"seed-{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    paths = [path for pattern in patterns for path in ROOT.glob(f"src/{pattern}")]
    sources = "".join(path.read_text() for path in paths)
    known = EDGES | set(re.findall(r'"([\w.#@<>=&|+*%-]{2,30})"', sources, re.ASCII))
    (FUZZ_BUILD / f"{name}.dict").write_text("".join(f'"{word}"\n' for word in sorted(known)))


main(sys.argv[3])
