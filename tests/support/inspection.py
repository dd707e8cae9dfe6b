"""Running the kernels in tests/inspection, through tests/programs/inspection/launch.c."""

from support.harness import ROOT, program
from support.opencl import ONLY_OPENCL

COUNTED = ROOT / "tests" / "inspection" / "counted.cl"
PLANTED = ROOT / "tests" / "inspection" / "planted.cl"

NAIVE = "naive 64x64 16x16 f:4096 f:4096 z:4096 i:64"
FILL = "fill 64 64 z:64"
STRIDED = "strided 4096 64 f:32768 z:4096 i:8"
TRANSPOSE = "transpose 64x64 32x32 f:4096 z:4096 l:1024 i:32"


def launching(source, *launches):
    return [program("inspection/launch"), source, *launches]


def write_small_source(folder):
    """For a program made from a binary, for which a driver compiles every kernel."""
    path = folder / "small.cl"
    path.write_text("kernel void fill(global int *out) { out[get_global_id(0)] = 1; }")
    return path


def line_of(source, name):
    """The line that ends in a comment with this name."""
    [number] = [number for number, text in enumerate(source.read_text().splitlines(), 1)
                if text.endswith(f"// {name}")]
    return number


def count(hetscope, *launches, flags=("--counters=modelled", "--target", "sm_90"), source=COUNTED,
          **options):
    return hetscope.record(*launching(source, *launches), flags=[*ONLY_OPENCL, *flags], **options)


def metrics(hetscope, kernel, capture="run.hets"):
    """The rows of its first replayed dispatch, by the metric's name."""
    rows = hetscope.query(f"""SELECT m.* FROM metrics m JOIN commands c ON c.id = m.command_id
                              WHERE c.name = '{kernel}' AND method = 'replay'
                              ORDER BY command_id DESC""", capture)
    return {row["name"]: row for row in rows}


def values(hetscope, kernel, capture="run.hets"):
    return {name: row["value"] for name, row in metrics(hetscope, kernel, capture).items()}
