"""Starting the program: its arguments, its private files, its errors and its warnings."""

import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Union

import pandas as pd

from ._frames import RingfinderWarning, text, write_frame

Source = Union[str, os.PathLike[str], pd.DataFrame, "pd.Series[Any]"]

_REPEATED = {"features", "path"}  # flags that are given once for each value; other lists are joined by commas


class RingfinderError(Exception):
    """The program's message. ``status`` is 1 for bad input, 2 for bad usage, and None if it could not be started."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Call:
    """The program and a folder that only this user can read, which is removed on leaving the block."""

    def __init__(self, program: str | os.PathLike[str] | None) -> None:
        name = os.fspath(program or os.environ.get("RINGFINDER") or "ringfinder")
        # Path("./ringfinder") loses its dot, and would be looked for on PATH.
        found = shutil.which(os.path.abspath(name) if isinstance(program, os.PathLike) else name)
        if found is None:
            raise RingfinderError(f"there is no program {name!r}; install it with `go install ./cmd/ringfinder`, "
                                  "and put it on PATH, in the variable RINGFINDER or in the argument program")
        self.program = found

    def __enter__(self) -> "Call":
        self.folder = Path(tempfile.mkdtemp(prefix="ringfinder-"))
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder)

    def path(self, source: Source, name: str) -> str:
        """Where the program can read the source. A frame is written under the name."""
        if isinstance(source, (pd.DataFrame, pd.Series)):
            if os.path.basename(name) != name or os.path.exists(self.folder / f"{name}.jsonl"):
                raise ValueError(f"{name!r} cannot name a table; give each its own name, with no folder in it")
            write_frame(source, self.folder / f"{name}.jsonl")
            return str(self.folder / f"{name}.jsonl")
        path = os.fspath(source)
        return "./-" if path == "-" else path  # a file, since the program has no standard input here

    def compute(self, command: str, paths: list[str], options: Mapping[str, object],
                **own: object) -> tuple[bytes, dict[str, Any]]:
        """Run a command with the caller's options and this package's own; give its output and its summary."""
        own.update(summary=self.folder / "summary.json", help=None)
        if taken := sorted(own.keys() & options.keys()):
            raise TypeError(f"{command}() does not take {taken[0]!r}; it returns its results and their summary")
        flags = [flag for name, value in {**options, **own}.items() for flag in self._flags(name, value)]
        output = self.run(command, *flags, "--", *paths)
        summary = json.loads((self.folder / "summary.json").read_bytes())
        for warning in summary["warnings"]:
            warnings.warn(self._shorten(warning), RingfinderWarning, stacklevel=3)
        return output, summary

    def _flags(self, keyword: str, value: object) -> list[str]:
        name = keyword.rstrip("_").replace("_", "-")
        if value is None:
            return []
        if isinstance(value, Mapping):
            value = [f"{key}={text(item)}" for key, item in value.items()]
        if not isinstance(value, (list, tuple, pd.Index)):
            values = [self._value(value, name)]
        elif name in _REPEATED:
            values = [self._value(item, f"{name}{i}") for i, item in enumerate(value, 1)]
        else:
            line = io.StringIO()
            csv.writer(line).writerow(map(text, value))
            values = [line.getvalue().removesuffix("\r\n")]
        return [f"--{name}={item}" for item in values]  # in one argument, a value cannot pass for a flag

    def _value(self, value: object, name: str) -> str:
        if isinstance(value, (pd.DataFrame, pd.Series, os.PathLike)):
            return self.path(value, name)
        return text(value)

    def run(self, *arguments: str) -> bytes:
        try:
            process = subprocess.Popen([self.program, *arguments], stdin=subprocess.DEVNULL,
                                       stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        except OSError as error:
            raise RingfinderError(f"{self.program} could not be started: {error}") from error
        with process:
            try:
                output, messages = process.communicate()
            except BaseException:
                process.terminate()  # it then tidies up, and leaves any earlier run whole
                try:
                    process.communicate(timeout=5)
                except (subprocess.TimeoutExpired, KeyboardInterrupt):
                    process.kill()
                    process.wait()
                raise
        if status := process.returncode:
            # Notes may come before the message. A crash or a kill leaves none.
            _, found, message = ("\n" + messages.decode(errors="replace")).rpartition("\nringfinder: ")
            message = message if found else f"{self.program} ended with status {status}{message}"
            raise RingfinderError(self._shorten(message.strip()), status)
        return output

    def _shorten(self, message: str) -> str:
        return message.replace(f"{self.folder}{os.sep}", "")
