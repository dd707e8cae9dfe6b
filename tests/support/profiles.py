"""What the tests of CPU profiles share: sampling error, perf, and perf.data files made by hand."""

import math
import os
import re
import shutil
import struct
import subprocess

import pytest

from support.harness import ROOT, TIMEOUT_SECONDS

needs_perf = pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")


def perf(folder, *arguments, text=True):
    if arguments[0] == "record" and "-o" not in arguments:
        arguments = ("record", "-o", "perf.data", *arguments[1:])  # else it writes to our pipe
    if arguments[0] == "record" and os.geteuid() != 0:
        arguments = ("record", "--all-user", "--user-callchains", *arguments[1:])
    return subprocess.run(["perf", "--buildid-dir", folder / "build-ids", *map(str, arguments)],
                          cwd=folder, capture_output=True, text=text, check=True,
                          timeout=TIMEOUT_SECONDS).stdout


def perf_counts(folder, path, key):
    """Samples by "symbol" or "dso", as perf counts them."""
    report = perf(folder, "report", "-i", path, "--stdio", "--no-children", "--no-inline", "-g",
                  "none", "-F", f"sample,{key}", "-f")
    counts = {}
    for count, name in re.findall(r"^ +(\d+) +(?:\[.\] )?(\S.*?) *$", report, re.MULTILINE):
        counts[name] = counts.get(name, 0) + int(count)
    return counts


def within_sampling_error(percent, sample_count):
    """Five standard deviations, and two points for start-up and the kernel."""
    deviation = math.sqrt(percent * (100 - percent) / sample_count)
    return pytest.approx(percent, abs=5 * deviation + 2)


def line_of(source, comment):
    lines = (ROOT / "tests/programs/profiles" / source).read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}")]
    return number


def by(rows, column):
    return {row[column]: row for row in rows}


class PerfStream:
    """A recording in perf's pipe format, for hardware that the test machine lacks."""

    IP, TID, TIME, ADDRESS, PERIOD, RAW = 1, 2, 4, 8, 1 << 8, 1 << 10
    WEIGHT, DATA_SOURCE, IDENTIFIER = 1 << 14, 1 << 15, 1 << 16

    def __init__(self):
        self.data = bytearray(b"PERFILE2" + struct.pack("<Q", 16))
        self.event_count = 0
        self.time_ns = 10**9

    def add(self, kind, body, flags=0):
        body += bytes(-len(body) % 8)
        self.data += struct.pack("<IHH", kind, flags, 8 + len(body)) + body

    def event(self, kind, config, name=None, fields=0, read_format=0):
        self.event_count += 1
        fields |= self.IDENTIFIER | self.IP | self.TID | self.TIME | self.PERIOD
        attributes = struct.pack("<IIQQQQ88x", kind, 128, config, 1000, fields, read_format)
        self.add(64, attributes + struct.pack("<Q", self.event_count))
        if name:
            self.add(78, struct.pack("<QQ", 2, self.event_count) + name.encode() + b"\0")
        return self.event_count

    def map(self, start, path):
        self.add(1, struct.pack("<IIQQQ", 7, 7, start, 4096, 0) + path.encode() + b"\0", flags=2)

    def sample(self, event, ip, period=1000, tid=7, address=None, rest=b""):
        self.time_ns += 1000
        body = struct.pack("<QQIIQ", event, ip, 7, tid, self.time_ns)
        if address is not None:
            body += struct.pack("<Q", address)
        self.add(9, body + struct.pack("<Q", period) + rest, flags=2)

    def import_into(self, hetscope):
        (hetscope.folder / "made.data").write_bytes(self.data)
        hetscope.run("import", "made.data", "-o", "run.hets")
