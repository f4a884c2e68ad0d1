"""What a run finds, and its record on disk."""

from pathlib import Path

import msgspec

from oracle.crossstack import keys
from oracle.crossstack.corpus import HERE, BenchmarkError
from oracle.crossstack.ratios import Counts

RESULTS = HERE / "results"


class Observation(msgspec.Struct, frozen=True):
    """One accepted target."""

    application: str
    site: str
    evidence_class: str
    confidence: float
    right: bool
    static_segments: int
    parameters: int
    evidence_count: int
    # How many targets the answer had.
    targets: int


class Tally(msgspec.Struct, omit_defaults=True):
    """One measure on one application."""

    right: int = 0
    wrong: list[str] = []
    missed: list[str] = []
    # Undecidable sites, or answers about which the key says nothing.
    unscored: list[str] = []
    # Requests that got an error or no reply. They count as no answer.
    failed: list[str] = []
    # Of sites that have a handler and got no target.
    refusals: dict[str, int] = {}
    tables_per_site: list[int] = []
    observations: list[Observation] = []

    @property
    def counts(self) -> Counts:
        return Counts(self.right, len(self.wrong), len(self.missed))


class Gap(msgspec.Struct, frozen=True):
    """One of `doctor`'s."""

    code: str
    message: str
    place: str | None
    count: int


class Result(msgspec.Struct):
    # None for the working tree, which is never recorded.
    engine_commit: str | None
    # Of the keys that were read, by their paths under `keys/`.
    key_digests: dict[str, str] = {}
    # By measure, then by application.
    tallies: dict[str, dict[str, Tally]] = {}
    # The server's own count of all the requests in each application, by status.
    requests: dict[str, dict[str, int]] = {}
    # What `doctor` said of each application with a low recall. An empty list means that it saw nothing amiss.
    gaps: dict[str, list[Gap]] = {}

    def stale_keys(self) -> list[str]:
        return sorted(key for key, digest in self.key_digests.items() if keys.digest(keys.KEYS / key) != digest)


def save(result: Result, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n")


def load(path: Path) -> Result:
    try:
        result = msgspec.json.decode(path.read_bytes(), type=Result)
    except (OSError, msgspec.DecodeError) as error:
        raise BenchmarkError(f"cannot read the result {path.stem}: {error}") from error
    if stale := result.stale_keys():
        again = f"--record {path.stem} --engine-commit {result.engine_commit}"
        raise BenchmarkError(f"{path.name} is stale, since {', '.join(stale)} changed: score again with {again}")
    return result
