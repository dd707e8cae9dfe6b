"""What the tests of recording samples share."""

from support.harness import program

SHAPES = program("sampling/shapes")
QUIET = ["--quiet", "--no-power"]


def sampled_stacks(hetscope, function=None):
    """The stacks that have this function, cut off behind it, with their samples' number."""
    rows = hetscope.query("select count(*) as samples, complete, guessed, joined, folded "
                          "from samples join stacks on stacks.id = stack_id group by stack_id")
    for row in rows:
        row["frames"] = row["folded"].split(";")
        if function in row["frames"]:
            del row["frames"][row["frames"].index(function) + 1:]
    return [row for row in rows if function is None or function in row["frames"]]


def count(stacks):
    return sum(row["samples"] for row in stacks)


def from_main(row):
    """The frames from `main` on, or None where the stack does not reach it."""
    frames = row["frames"]
    return frames[frames.index("main"):] if "main" in frames else None


def cpu_gaps(hetscope):
    return hetscope.query("select * from gaps where subject = 'cpu'")
