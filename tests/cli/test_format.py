"""Released captures go on opening, and docs/capture.md is enough to read one."""

import ctypes
import struct

from support.harness import ROOT

VERSION_1 = ROOT / "tests" / "captures" / "version-1.hets"  # of `matmul 64`


class Block:
    def __init__(self, data):
        self.data = data

    def take(self, size):
        taken, self.data = self.data[:size], self.data[size:]
        return taken

    def number(self, size):
        return int.from_bytes(self.take(size), "little")

    def unpack(self, size):
        packed = self.take(self.number(4))
        if len(packed) == size:
            return packed
        out = ctypes.create_string_buffer(size)
        assert ctypes.CDLL("libzstd.so.1").ZSTD_decompress(out, size, packed, len(packed)) == size
        return out.raw

    def column(self, kind, rows):
        value, mask = self.number(8), self.number(1)
        planes = [self.unpack(rows) if mask >> plane & 1 else bytes(rows) for plane in range(8)]
        residues = [int.from_bytes(bytes(row), "little") for row in zip(*planes)]
        if kind == 2:
            return [value := value + (step >> 1 ^ -(step & 1)) for step in residues]
        codes = [value ^ residue for residue in residues]
        if kind != 4:
            return codes
        texts = Block(self.unpack(sum(code // 2 for code in codes if code % 2 == 0)))
        values = []
        for code in codes:
            values.append(values[code // 2] if code % 2 else texts.take(code // 2))
        return values


def read_tables(path):
    file, schemas, tables = Block(path.read_bytes()[16:]), [], {}
    while file.data:
        _, kind, table, rows, size = struct.unpack("<IHHII24x", file.take(40))
        payload = Block(file.take(size))
        if kind == 1:
            schemas.append(payload.data.split(b"\0")[:-1])
        elif kind == 2:
            name, *columns = schemas[table]
            for column in columns:
                values = Block(payload.take(payload.number(4))).column(column[0], rows)
                tables.setdefault((name.decode(), column[1:].decode()), []).extend(values)
    return tables


def test_version_1_opens_whole_and_agrees_with_an_independent_reader(hetscope):
    tables = read_tables(VERSION_1)
    names = dict(zip(tables["api_functions", "id"], tables["api_functions", "name"]))
    calls = hetscope.query("SELECT name, start_ns FROM calls ORDER BY id", VERSION_1)
    assert len(calls) == 41
    assert [(row["name"].encode(), row["start_ns"]) for row in calls] == [
        (names[function], start) for function, start in
        zip(tables["calls", "function"], tables["calls", "start_ns"])]
    commands = hetscope.query("SELECT end_ns - start_ns AS time FROM commands", VERSION_1)
    assert [row["time"] for row in commands] == tables["timings", "duration_ns"]
    assert hetscope.value("SELECT args FROM calls WHERE id = 13", VERSION_1) == (
        "kernel=Kernel#1, arg_index=0, arg_size=8, arg_value=Buffer#1")
    assert "cut short" not in hetscope.run("report", VERSION_1).stdout


def test_version_1_keeps_its_snapshot_and_modelled_counters(hetscope):
    capture = VERSION_1.with_name("version-1-snapshot.hets")  # of `blur`: 512 items, 4 flops each
    flops = hetscope.value("SELECT sum(value) FROM line_metrics WHERE name = 'flops'", capture)
    assert flops == 2048
    output = hetscope.run("debug", "--batch", "-ex", "dispatch 1", "-ex", "who out[39]",
                          capture).stdout
    assert "out[39] = 35" in output and "matches the device's exactly" in output


def test_bad_files_each_have_their_message(hetscope, tmp_path):
    whole = VERSION_1.read_bytes()
    for content, status, message in [
        (whole[:-100], 0, "cut short"),
        (whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:], 1, "damaged at byte"),
        (whole[:8] + struct.pack("<Ii", 2, ~2) + whole[16:], 1, "newer format version 2"),
        (b"PERFILE2" + bytes(99), 1, "hetscope import"),
        (b"#!/bin/sh\n" * 9, 1, "not a hetscope capture"),
        (b"", 1, "is empty"),
    ]:
        (tmp_path / "bad.hets").write_bytes(content)
        result = hetscope.run("report", "bad.hets", status=status)
        assert message in result.stdout + result.stderr
