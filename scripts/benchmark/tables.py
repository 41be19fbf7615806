"""Markdown tables, and their places in the page."""

import re
import sys
from collections.abc import Iterable, Sequence


def table(heads: str, rows: Iterable[Sequence[str]]) -> str:
    """`heads` are set apart by `|`. A column whose head ends in `>` is aligned right.

    Each row is also shown as it comes.
    """
    columns = heads.split("|")
    lines = [
        "| " + " | ".join(head.rstrip(">") for head in columns) + " |",
        "|" + "".join("--:|" if head.endswith(">") else "---|" for head in columns),
    ]
    print(lines[0], file=sys.stderr)
    for row in rows:
        lines.append("| " + " | ".join(row) + " |")
        print(lines[-1], file=sys.stderr)
    return "\n".join(lines)


def figure(value: float) -> str:
    """Two or three digits, which is all that timing gives."""
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def marked(text: str, meets_goal: bool) -> str:
    return text if meets_goal else f"**{text}**"


def placed(page: str, name: str, text: str) -> str:
    """The page with `text` between the marks that have this name."""
    start, end = f"<!-- {name} -->", "<!-- end -->"
    block = re.compile(f"{re.escape(start)}.*?{end}", re.DOTALL)
    result, count = block.subn(lambda _: f"{start}\n{text.strip()}\n{end}", page)
    if count != 1:
        raise LookupError(f"the page must have {start} once")
    return result
