"""A machine made of files: a sysfs tree, and stand-ins for NVIDIA's libraries."""

import sys

from support.harness import program, wait_until

NVIDIA = {"LD_LIBRARY_PATH": program("sensors")}


class Machine:
    def __init__(self, folder):
        self.root = folder / "sys"
        self.root.mkdir()
        self.env = {"HETSCOPE_SYSFS": str(self.root)}

    def add(self, folder, /, **files):
        path = self.root / folder
        for name, value in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(f"{value}\n")
        return path

    def add_zone(self, number, name, microjoules=0):
        """Returns the counter's file. It wraps at 1,000 J."""
        zone = self.add(f"class/powercap/intel-rapl:{number}", name=name, energy_uj=microjoules,
                        max_energy_range_uj=10**9)
        return zone / "energy_uj"


def setting(values):
    """A program that gives these files new values, each at one stroke."""
    lines = [f"open({f'{path}.new'!r}, 'w').write('{value}'); "
             f"os.replace({f'{path}.new'!r}, {str(path)!r})" for path, value in values.items()]
    return [sys.executable, "-c", "\n".join(["import os", *lines])]


def record_until(hetscope, env, condition, flags=()):
    """Records until a function is true of the growing capture, or SQL finds a row in it."""
    def finds_row():
        result = hetscope.run("query", "--format", "csv", "run.hets", condition, status=None)
        return len(result.stdout.splitlines()) > 1

    with hetscope.start("record", "-o", "run.hets", "--quiet", "--no-cpu", "--no-opencl", *flags,
                        "--", "cat", env=env) as run:
        wait_until(condition if callable(condition) else finds_row)
        run.communicate("")
    assert run.returncode == 0
