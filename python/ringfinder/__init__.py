"""Fraud rings and communities as pandas frames, found by the ringfinder program.

An input is a path, a DataFrame or a Series. An option is a flag of the program, as a keyword:
``as_of=`` is ``--as-of``. Ids always come back as text; ``ids`` gives that text for a column of yours.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ._frames import RingfinderWarning, ids, read_frame
from ._program import Call, RingfinderError, Source

__all__ = ["RingfinderError", "RingfinderWarning", "Run", "Table", "detect", "find", "ids", "score"]


class Table:
    """An input of ``find`` with its own roles, as in the config. A frame is cited in the evidence by its name."""

    def __init__(self, source: Source, name: str = "", **roles: Any) -> None:
        self.source, self.name, self.roles = source, name, roles


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The tables and the summary of a run. ``folder`` and ``report`` are None unless ``out`` was given."""

    rings: pd.DataFrame
    members: pd.DataFrame
    evidence: pd.DataFrame
    leads: pd.DataFrame
    victims: pd.DataFrame
    alerts: pd.DataFrame
    summary: dict[str, Any]
    folder: Path | None
    report: Path | None

    def __repr__(self) -> str:
        return f"<Run: {len(self.rings)} rings, {len(self.members)} members, {len(self.leads)} leads>"


def find(*tables: Source | Table, out: str | os.PathLike[str] | None = None,
         program: str | os.PathLike[str] | None = None, **options: object) -> Run:
    """Find, rank and explain fraud rings in event tables. With ``out``, the run folder and its report are kept."""
    with Call(program) as call:
        given = [table if isinstance(table, Table) else Table(table) for table in tables]
        paths = [call.path(table.source, table.name or f"table{i}") for i, table in enumerate(given, 1)]
        if any(table.roles for table in given):
            if options.get("config") is not None:
                raise TypeError("give either config or tables with their own roles, not both")
            listed = [{**table.roles, "path": _absolute(path)} for table, path in zip(given, paths)]
            config = call.folder / "config.yaml"  # JSON is YAML
            config.write_text(json.dumps({"tables": listed}, ensure_ascii=False), encoding="utf-8")
            options["config"], paths = config, []
        if out is None:
            options["raw_csv"] = True  # no spreadsheet will open this run, so there is no guard to warn of
        folder = call.folder / "run" if out is None else Path(out).absolute()
        _, summary = call.compute("find", paths, options, out=folder)
        clock = json.loads((folder / "run.json").read_bytes()).get("clock")
        frames = {}
        for name in "rings", "members", "evidence", "leads", "victims", "alerts":
            with open(folder / f"{name}.csv", encoding="utf-8") as file:
                columns = file.readline().rstrip().split(",")  # JSON Lines has none when it has no rows
            rows = call.run("export", f"--table={name}", "--format=jsonl", "--", str(folder))
            frames[name] = read_frame(rows, columns, flags=name == "members", steps=clock == "steps")
    kept = out is not None
    return Run(**frames, summary=summary, folder=folder if kept else None,
               report=folder / "report.html" if kept else None)


def _absolute(path: str) -> str:
    """Paths in a config start from its folder, not from ours. A database's address stays as it is."""
    return path if ":" in path and not os.path.exists(path) else os.path.join(os.getcwd(), path)


def detect(*graphs: Source, program: str | os.PathLike[str] | None = None, **options: object) -> pd.DataFrame:
    """Find communities: a frame of node, community and what the method adds, with ``attrs["summary"]``."""
    with Call(program) as call:
        paths = [call.path(graph, f"graph{i}") for i, graph in enumerate(graphs, 1)]
        rows, summary = call.compute("detect", paths, options, output=None, format="jsonl")
    frame = read_frame(rows, ["node", "community"])
    frame.attrs["summary"] = summary
    return frame


def score(communities: Source, *, each: bool = False,
          program: str | os.PathLike[str] | None = None, **options: object) -> pd.DataFrame:
    """Score communities against ``graph=`` or ``truth=``: one row, or with ``each`` a row for each community."""
    with Call(program) as call:
        text, summary = call.compute("score", [call.path(communities, "communities")], options, json=not each,
                                     output="-" if each else None, format="jsonl" if each else None)
    if each:
        frame = read_frame(text, ["community", "size"], counts={"size", "pieces"})
    else:
        frame = read_frame(text.replace(b"\n", b""), [], counts=summary["counts"].keys())
    frame.attrs["summary"] = summary
    return frame
