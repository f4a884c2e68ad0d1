"""Lays out the labelled libraries in a folder. They are only read: no install script or build of theirs runs."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

_NPM = {"commander"}
_DEBIAN = {"junit-jupiter-api": "junit5"}  # a module, and the source package that holds it
_DEBIAN_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


def laid_out(folder: Path, name: str, version: str) -> Path:
    """The root to analyse, named after the version that it holds. Debian offers one version, whatever is asked."""
    found = sorted(folder.glob(f"{name}@{'*' if name in _DEBIAN else version}"))
    if found:
        return found[-1]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        scratch = Path(temporary)
        if name in _DEBIAN:
            tree, version = _from_debian(scratch, _DEBIAN[name])
            tree /= name
        else:
            tree = (_from_npm if name in _NPM else _from_pypi)(scratch, name, version)
        return Path(shutil.move(tree, folder / f"{name}@{version}"))


def _from_pypi(scratch: Path, name: str, version: str) -> Path:
    options = ["--no-deps", "--no-compile", "--only-binary", ":all:", "--target", "wheel"]
    _run(scratch, sys.executable, "-m", "pip", "install", *options, f"{name}=={version}")
    return scratch / "wheel"


def _from_npm(scratch: Path, name: str, version: str) -> Path:
    _run(scratch, "npm", "pack", "--ignore-scripts", f"{name}@{version}")
    return _unpacked(next(scratch.glob("*.tgz")))


def _from_debian(scratch: Path, package: str) -> tuple[Path, str]:
    """With lists of its own, so that the machine's apt stays as it is."""
    (scratch / "lists/partial").mkdir(parents=True)
    sources = scratch / "own.sources"
    sources.write_text(_DEBIAN_SOURCES.read_text("utf-8").replace("Types: deb\n", "Types: deb-src\n"), "utf-8")
    places = {"Etc::SourceList": sources, "Etc::SourceParts": "-", "State::Lists": scratch / "lists", "Cache": scratch}
    apt = ["apt-get", *(f"-oDir::{key}={value}" for key, value in places.items())]
    _run(scratch, *apt, "update")
    _run(scratch, *apt, "source", "--download-only", package)
    archive = next(scratch.glob(f"{package}_*.orig.tar.*"))
    return _unpacked(archive), archive.name.removeprefix(f"{package}_").partition(".orig")[0]


def _unpacked(archive: Path) -> Path:
    with tarfile.open(archive) as opened:
        opened.extractall(archive.parent / "unpacked", filter="data")
    return next((archive.parent / "unpacked").iterdir())


def _run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
