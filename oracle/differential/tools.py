"""Installs a suite's libraries into a folder of their own, and runs programs that use them."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from oracle.differential.suites import SuiteError

_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Tools:
    """Cases are written below `folder`, so that Node finds its `node_modules`."""

    folder: Path

    def install(self, pip: list[str], npm: list[str]) -> dict[str, str]:
        """Returns the version of each package. A folder that already holds these requirements is left as it is."""
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp, requirements = self.folder / "installed.json", json.dumps([pip, npm])
        if not stamp.exists() or stamp.read_text(encoding="utf-8") != requirements:
            if pip:
                target = ("--target", self._python_packages)
                self.run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade", *target, *pip)
            if npm:
                self.run("npm", "install", "--prefix", self.folder, "--ignore-scripts", "--no-audit", "--no-fund", *npm)
            stamp.write_text(requirements, encoding="utf-8")
        return dict([*map(self._pip_version, pip), *map(self._npm_version, npm)])

    def python(self, *arguments: str | Path, cwd: Path) -> Any:
        """Run Python with the suite's packages and no others. Returns the JSON on the last line that it prints."""
        return _last_json(self.run(sys.executable, "-S", "-B", *arguments, cwd=cwd))

    def node(self, *arguments: str | Path, cwd: Path, runtime: str = "") -> Any:
        """Run Node, or the `runtime` at this path among the packages. Returns the JSON on the last line it prints."""
        return _last_json(self.run(self.folder / "node_modules" / runtime if runtime else "node", *arguments, cwd=cwd))

    def run(self, *command: str | Path, cwd: Path | None = None) -> str:
        """Run any program, with the packages' own programs on the PATH. Returns what it prints."""
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, (cwd or self.folder, self._python_packages))),
            "NODE_PATH": str(self.folder / "node_modules"),
            "PATH": os.pathsep.join((str(self.folder / "node_modules" / ".bin"), os.environ["PATH"])),
        }
        try:
            done = subprocess.run(
                command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=_TIMEOUT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SuiteError(f"cannot run {command[0]}: {error}") from error
        if done.returncode:
            raise SuiteError(f"{' '.join(map(str, command))} failed in {cwd}:\n{done.stdout}{done.stderr}")
        return done.stdout

    @property
    def _python_packages(self) -> Path:
        return self.folder / "python"

    def _pip_version(self, requirement: str) -> tuple[str, str]:
        name = re.split(r"[^\w.-]", requirement)[0]
        return name, next(iter(metadata.distributions(name=name, path=[str(self._python_packages)]))).version

    def _npm_version(self, requirement: str) -> tuple[str, str]:
        name = requirement[0] + requirement[1:].partition("@")[0]
        return name, json.loads((self.folder / "node_modules" / name / "package.json").read_bytes())["version"]


def _last_json(printed: str) -> Any:
    try:
        return json.loads(printed.rstrip().rpartition("\n")[2])
    except ValueError as error:
        raise SuiteError(f"the runner's last line is not JSON:\n{printed}") from error
