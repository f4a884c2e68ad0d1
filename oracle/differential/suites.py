"""Reads the suites: `KIND/NAME.txt` holds one library's fixtures, and `KIND/NAME.json` what it did with them."""

import hashlib
import importlib
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


class SuiteError(Exception):
    """A suite cannot be read, installed or run."""


@dataclass(frozen=True)
class Case:
    """One small project. `options` are the suite's, overridden by the case's own."""

    name: str
    options: dict[str, Any]
    files: dict[str, str]

    @property
    def digest(self) -> str:
        """Changes with anything that could change what the real library does."""
        options = {key: value for key, value in self.options.items() if key != "differs"}
        return hashlib.sha256(json.dumps([options, self.files], sort_keys=True).encode()).hexdigest()[:12]

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")


@dataclass(frozen=True)
class Suite:
    path: Path
    options: dict[str, Any]
    cases: tuple[Case, ...]

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @property
    def kind(self) -> Any:
        """The package that holds the suite. It defines `observe` and `disagreements`: see the README."""
        return importlib.import_module(f"{__package__}.{self.path.parent.name}")

    @property
    def frozen_path(self) -> Path:
        return self.path.with_suffix(".json")

    def frozen(self) -> Any:
        if not self.frozen_path.exists():
            raise SuiteError(f"{self.name} has not been captured")
        return json.loads(self.frozen_path.read_bytes())


def all_suites(*wanted: str) -> list[Suite]:
    """Those named as `KIND` or `KIND/NAME`; with no names, every one."""
    paths = {f"{path.parent.name}/{path.stem}": path for path in sorted(HERE.glob("*/*.txt"))}
    for name in wanted:
        if not any(name in (known, path.parent.name) for known, path in paths.items()):
            raise SuiteError(f"there is no suite or kind {name}")
    return [read_suite(path) for name, path in paths.items() if not wanted or {name, path.parent.name} & set(wanted)]


def read_suite(path: Path) -> Suite:
    head, *parts = re.split(r"^=== (.+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    names = parts[0::2]
    if len(set(names)) < len(names):
        raise SuiteError(f"{path} has two cases of one name")
    options, shared_files = _options_and_files(head)
    cases = []
    for name, text in zip(names, parts[1::2], strict=True):
        own_options, files = _options_and_files(text)
        cases.append(Case(name, options | own_options, shared_files | files))
    return Suite(path, options, tuple(cases))


def _options_and_files(text: str) -> tuple[dict[str, Any], dict[str, str]]:
    head, *parts = re.split(r"^--- (.+)\n", text, flags=re.MULTILINE)
    contents = (content.rstrip("\n") + "\n" for content in parts[1::2])
    return tomllib.loads(head), dict(zip(parts[0::2], contents, strict=True))
