"""The pinned applications."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

HERE = Path(__file__).parent


class BenchmarkError(Exception):
    """A reason why a measurement cannot be made or trusted."""


class Pin(msgspec.Struct, frozen=True):
    """A commit on GitHub, or a source distribution on PyPI."""

    github: str = ""
    commit: str = ""
    pypi: str = ""
    version: str = ""
    sha256: str = ""


class Application(msgspec.Struct, frozen=True):
    set: str
    # The workspace's folders, from the application's own folder in the corpus.
    folders: dict[str, Pin]
    # Its key lists every operation of a generated client instead of a draw, so it is pooled apart.
    census: bool = False


APPLICATIONS = msgspec.json.decode((HERE / "corpus.json").read_bytes(), type=dict[str, Application])


def select(words: Iterable[str]) -> list[str]:
    """The applications that the words name, each word an application or a set."""
    chosen = []
    for word in words:
        named = [name for name, application in APPLICATIONS.items() if word in (name, application.set)]
        if not named:
            raise BenchmarkError(f"{word} is neither an application nor a set in corpus.json")
        chosen += named
    return list(dict.fromkeys(chosen))


def root_of(corpus: Path, name: str) -> Path:
    if not all((corpus / name / folder).is_dir() for folder in APPLICATIONS[name].folders):
        raise BenchmarkError(f"{name} is not laid out in {corpus}: see `python -m oracle.crossstack.layout --help`")
    return corpus / name
