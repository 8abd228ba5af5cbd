"""Files that appear whole or not at all."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from taking text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]],
                delimiter: str) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_inert(row[column]) for column in columns] for row in rows)
    write_whole(path, text.getvalue())


def read_table(path: Path, required: Sequence[str], delimiter: str) -> list[dict[str, str]]:
    """A cell that is missing or holds only `-` reads as empty."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = [[cell.strip() for cell in line] for line in csv.reader(file, delimiter=delimiter)]
    header, *rows = [line for line in lines if any(line)] or [[]]
    if missing := [column for column in required if column not in header]:
        raise ValueError(f"{path}: no column named {', '.join(missing)}")
    return [dict.fromkeys(header, "") | {key: cell for key, cell in zip(header, row) if cell != "-"}
            for row in rows]
