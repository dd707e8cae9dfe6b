"""The debugger at API calls: what it costs a program, a hit that it lets pass, and a step.

HETSCOPE_GDB names the peer."""

from measure import BUILD, HETSCOPE, Command, peer, run_median, show, show_target

PROGRAMS = BUILD / "bench" / "programs"
CALLS = 200_000
HITS = 2_000
STEPS = 500
ROUNDS = 200


def as_flags(*commands: str) -> list[str]:
    return [word for command in commands for word in ("-ex", command)]


def debugged(program: Command, *commands: str) -> Command:
    return [HETSCOPE, "debug", "--batch", *as_flags(*commands), "--", *program]


def told_ns(command: Command) -> float:
    """What bench/programs/overhead prints, among the debugger's lines."""
    lines = run_median(command, 3).stdout.splitlines()
    return next(float(line) for line in lines if line.replace(".", "").isdigit())


def run() -> None:
    calls: Command = [PROGRAMS / "overhead", "argument", 1, CALLS]
    alone_ns = told_ns(calls)
    show("added to a call that no breakpoint names",
         (told_ns(debugged(calls, "break clFlush", "run")) - alone_ns) / 1e3, "us")

    hits: Command = [PROGRAMS / "overhead", "argument", 1, HITS]
    ignoring = ["break clSetKernelArg", "ignore 1 1000000000", "run"]
    hit_us = told_ns(debugged(calls, *ignoring)) / 1e3
    show("a hit that is ignored", hit_us, "us")
    if gdb := peer("HETSCOPE_GDB", "gdb"):
        pending = as_flags("set breakpoint pending on", *ignoring)
        gdb_us = told_ns([gdb, "--batch", *pending, "--args", *hits]) / 1e3
        show_target("the same in gdb, over ours", gdb_us / hit_us, "x", at_least=2)

    def seconds(rounds: int, *commands: str) -> float:
        return run_median(debugged([PROGRAMS / "call_mix", rounds], *commands), 3).wall_seconds

    start = ["break clFlush", "run", "delete"]
    show("next-call, with its stack and source line",
         (seconds(ROUNDS, *start, f"next-call {STEPS}") - seconds(ROUNDS, *start)) / STEPS * 1e3,
         "ms")
    for place in ("nan", "check", "advance:2 if amount == 0"):
        commands = [f"break {place}", "run"]
        show(f"a small dispatch under `break {place}`",
             (seconds(41, *commands) - seconds(1, *commands)) / 40 * 1e3, "ms")
