"""Captures written row by row, so that a test knows every figure in them."""

import itertools
import json
import struct
import subprocess

from support.harness import program

PID = 70
DEVICE, QUEUE, PROGRAM, KERNEL = 2, 4, 8, 9  # object kinds
COMMAND_KINDS = {"kernel": 1, "read": 2}
start_times = itertools.count(10**18)


class MadeCapture:
    """The device is a GPU unless its type says otherwise. A text's characters are its bytes, so
    "\\xff" is not UTF-8."""

    def __init__(self, device="Device", device_type=4, **properties):
        self.rows = []
        self.numbers = {}
        self.end_ns = 0
        self.add("anchors", real_time_ns=next(start_times))
        self.add("processes", id=1, pid=PID, name="program")
        self.add("objects", process=1, kind=DEVICE, number=1, name=device, flags=device_type)
        self.add("objects", process=1, kind=QUEUE, number=1, related=1)
        for name, value in properties.items():
            self.add("properties", process=1, kind=DEVICE, number=1, name=name, value=str(value))

    def add(self, table, **row):
        self.rows.append((table, row))

    def number(self, family, key, declare=lambda number: None):
        """Counts a family's keys from 1, and declares each once."""
        known = self.numbers.setdefault(family, {})
        if key not in known:
            known[key] = len(known) + 1
            declare(known[key])
        return known[key]

    def function(self, name):
        return self.number("function", name,
                           lambda id: self.add("api_functions", id=id, api="opencl", name=name))

    def call(self, name, start_ns, duration_ns):
        id = self.number("call", object())
        self.add("calls", id=id, process=1, tid=PID, function=self.function(name),
                 start_ns=start_ns, duration_ns=duration_ns)
        self.end_ns = max(self.end_ns, start_ns + (duration_ns or 0))
        return id

    def command(self, name, duration_ns, start_ns=None, size=1024, kind="kernel"):
        """Enqueued 200 ns before it starts; by default, after all that went before. Without a
        duration it has no times."""
        start_ns = start_ns or self.end_ns + 1000
        is_kernel = kind == "kernel"
        function = "clEnqueueNDRangeKernel" if is_kernel else name
        kernel = is_kernel and self.number("kernel", name, lambda number: self.add(
            "objects", process=1, kind=KERNEL, number=number, name=name))
        serial = self.number("command", object())
        self.add("commands", process=1, serial=serial, tid=PID, function=self.function(function),
                 call_id=self.call(function, start_ns - 200, 100), call_start_ns=start_ns - 200,
                 call_duration_ns=0, kind=COMMAND_KINDS[kind], queue=1, kernel=int(kernel),
                 bytes=None if is_kernel else size,
                 shape=struct.pack("<QQQ", size, 0, 0).decode("latin-1") if is_kernel else "")
        if duration_ns is not None:
            self.add("timings", process=1, serial=serial, queued_ns=start_ns - 200,
                     submit_delay_ns=100, start_delay_ns=100, duration_ns=duration_ns)
        self.end_ns = max(self.end_ns, start_ns + (duration_ns or 0))

    def sample(self, names, time_ns, weight_ns=1000, folder="/home/ada"):
        """The names are outermost first. Function n is at line 10 n of main.c."""
        def declare_event(id):
            self.add("cpu_events", id=id, name="cpu-clock", unit="ns", period=weight_ns)
            self.add("modules", id=1, path=f"{folder}/program")
            self.add("source_files", id=1, path=f"{folder}/main.c")

        def declare_function(id):
            self.add("code_functions", id=id, module=1, name=name, file=1)
            self.add("frames", id=id, module=1, address=id * 16)
            self.add("frame_symbols", frame=id, function=id, file=1, line=id * 10)

        event, stack = self.number("event", 0, declare_event), 0
        for name in names:
            frame = self.number("frame", name, declare_function)
            stack = self.number("stack", (stack, frame), lambda id: self.add(
                "stack_nodes", id=id, parent=stack, frame=frame, marks=1))
        self.add("cpu_samples", time_ns=time_ns, pid=PID, tid=PID, event=event, weight=weight_ns,
                 stack=stack)
        self.end_ns = max(self.end_ns, time_ns)

    def sensor(self, component, label, unit, readings, **columns):
        """`readings` are (time in ns, value)."""
        id = self.number("sensor", (component, label))
        self.add("sensors", id=id, component=component, label=label, unit=unit, **columns)
        for time_ns, value in readings:
            self.add("readings", time_ns=time_ns, sensor=id, value=value)
            self.end_ns = max(self.end_ns, time_ns)

    def save(self, path):
        path.parent.mkdir(exist_ok=True)
        rows = [*self.rows, ("anchors", {"time_ns": self.end_ns,
                                         "real_time_ns": self.rows[0][1]["real_time_ns"]
                                         + self.end_ns})]
        with open(path, "wb") as file:
            subprocess.run([program("exchange/write_capture")], input=json.dumps(rows).encode(),
                           stdout=file, check=True)
        return path
