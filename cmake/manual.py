"""Writes the man pages and the reference from what hetscope says of itself.

Usage: manual.py HETSCOPE FOLDER, for FOLDER/man/*.1 and FOLDER/reference.md.
"""

import itertools
import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List, Sequence, Tuple


@dataclass
class Section:
    title: str
    entries: List[Tuple[str, str]] = field(default_factory=list)


@dataclass
class Help:
    usage: str = ""
    sections: List[Section] = field(default_factory=list)
    paragraphs: List[str] = field(default_factory=list)


def ask(*arguments: str) -> str:
    return subprocess.run([sys.argv[1], *arguments], check=True, stdout=subprocess.PIPE,
                          text=True).stdout


def read_entries(lines: List[str]) -> List[Tuple[str, str]]:
    """A term is indented by two; its text follows after blanks, or on lines indented further."""
    entries: List[Tuple[str, str]] = []
    for line in lines:
        if line.startswith("   ") and entries:
            term, text = entries.pop()
            entries.append((term, f"{text} {line.strip()}".strip()))
        else:
            term, *rest = re.split("  +" if "  " in line.strip() or line.startswith("  -") else " ",
                                   line.strip(), maxsplit=1)
            entries.append((term, "".join(rest)))
    return entries


def read_help(*arguments: str) -> Help:
    result = Help()
    for block in ask(*arguments, "--help").strip().split("\n\n"):
        first, *rest = block.splitlines()
        if first.startswith("Usage: "):
            result.usage = first.removeprefix("Usage: ")
        elif first.endswith(":") and rest:
            result.sections.append(Section(first[:-1], read_entries(rest)))
        else:
            result.paragraphs.append(" ".join(block.split()))
    return result


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + re.sub("`(.*?)`", r"\\fB\1\\fR", text)


def man_page(name: str, page: Help, version: str, others: Sequence[str]) -> str:
    summary, *paragraphs = page.paragraphs
    summary = summary.removeprefix("hetscope ").rstrip(".")
    lines = [f'.TH {name.upper()} 1 "" "{version}" "hetscope manual"', ".ad l", ".nh",
             ".SH NAME", f"{name} \\- {roff(summary[0].lower() + summary[1:])}",
             ".SH SYNOPSIS", roff(page.usage)]
    for section in page.sections:
        lines.append(f".SH {roff(section.title.upper())}")
        for term, text in section.entries:
            lines += [".TP", rf"\fB{roff(term)}\fR", roff(text)]
    if paragraphs:
        lines += [".SH NOTES", "\n.PP\n".join(map(roff, paragraphs))]
    lines += [".SH SEE ALSO", ", ".join(rf"\fB{roff(other)}\fR(1)" for other in others), ".PP",
              "The manual, with a tutorial, is in share/doc/hetscope/docs."]
    return "\n".join(lines) + "\n"


def markdown_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> List[str]:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
    return [line(heads), "|" + "---|" * len(heads),
            *(line([f"`{row[0]}`", *(cell.replace("<", r"\<") for cell in row[1:])])
              for row in rows), ""]


def topic(name: str) -> List[Dict[str, str]]:
    rows: List[Dict[str, str]] = json.loads(ask("reference", name, "--format", "json"))
    return rows


def describe_commands(commands: Dict[str, Help]) -> List[str]:
    """Options that commands share are listed with the first that has them."""
    lines = ["## Commands", ""]
    listed: Dict[str, str] = {}
    for name, page in commands.items():
        lines += [f"### hetscope {name}", "", f"    {page.usage}", "", page.paragraphs[0], ""]
        shared = []
        for section in page.sections:
            first = listed.setdefault(repr(section.entries), name)
            if first != name:
                shared.append(f"*{section.title}*, as for [{first}](#hetscope-{first})")
            elif name not in ("report", "query") or section.entries[0][0].startswith("-"):
                lines += markdown_table([section.title, ""], section.entries)
        lines += [f"Also: {'; '.join(shared)}.", ""] * bool(shared)
    return lines


def describe_views() -> List[str]:
    lines = ["## Views and tables", "",
             "Each is a view for `hetscope report`, and a table for `hetscope query`.", ""]
    views = {row["view"]: row for row in topic("views")}
    for name, columns in itertools.groupby(topic("columns"), lambda row: row["view"]):
        table = views[name]["table"]
        lines += [f"### {name}", "",
                  views[name]["meaning"] + "." + f" In SQL: `{table}`." * (table != name), ""]
        lines += markdown_table(["Column", "Type", ""],
                                [(row["column"], row["type"], row["meaning"]) for row in columns])
    return lines


def reference(commands: Dict[str, Help]) -> str:
    return "\n".join([
        "# Reference", "",
        "[Commands](#commands), [views and tables](#views-and-tables), [metrics](#metrics) and",
        "[rules](#rules). `./dev format` writes this page from hetscope's own tables;",
        "`hetscope reference` searches them in a terminal.", "",
        *describe_commands(commands), *describe_views(), "## Metrics", "",
        *markdown_table(["Metric", "Source", "Unit", ""],
                        [list(row.values()) for row in topic("metrics")]),
        "## Rules", "", "[Advice](advice.md) and [the checker](check.md) say more of each.", "",
        *markdown_table(["Rule", "Finds"], [list(row.values()) for row in topic("rules")])])


def main() -> None:
    folder = Path(sys.argv[2])
    (folder / "man").mkdir(parents=True, exist_ok=True)
    version = ask("--version").strip()
    overview = read_help()
    commands = {name: read_help(name) for name, _ in overview.sections[0].entries}
    pages = [f"hetscope-{name}" for name in commands]
    (folder / "man" / "hetscope.1").write_text(man_page("hetscope", overview, version, pages))
    for name, page in zip(pages, commands.values()):
        (folder / "man" / f"{name}.1").write_text(man_page(name, page, version, ["hetscope"]))
    (folder / "reference.md").write_text(reference(commands))


if __name__ == "__main__":
    main()
