"""`python -m oracle.extension_points.score FOLDER`: recall in the top ten, and the median rank."""

import argparse
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from oracle.extension_points.libraries import laid_out

TOP = 10
FLOOR = 0.6


class Rank(NamedTuple):
    """With ties broken for us and against us. A label that is not ranked at all has no finite rank."""

    best: float
    worst: float


def rank_of(label: str, points: Sequence[dict[str, Any]]) -> Rank:
    score = next((point["score"] for point in points if _is_labelled(point, label)), None)
    if score is None:
        return Rank(math.inf, math.inf)
    return Rank(1 + sum(point["score"] > score for point in points), sum(point["score"] >= score for point in points))


def _is_labelled(point: dict[str, Any], label: str) -> bool:
    """A label is `module:name`. Outside Python, the module starts with the package's name and a slash."""
    module, _, name = label.partition(":")
    path = (module.partition("/")[2] or module).replace(".", "/")
    file = PurePosixPath("/", point["file"]).with_suffix("").as_posix().removesuffix("/__init__")
    return bool(point["name"] == name and file.endswith("/" + path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the libraries are laid out, outside the project")
    parser.add_argument("--labels", type=Path, default=Path(__file__).with_name("labels.json"))
    arguments = parser.parse_args()
    ranks: list[Rank] = []
    for name, library in json.loads(arguments.labels.read_bytes()).items():
        root = laid_out(arguments.folder.resolve(), name, library["version"])
        command = [str(Path(sys.executable).with_name("seamline")), "extension-points", "--json", "--root", str(root)]
        points = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["points"]
        print(f"{root.name}: {len(points)} points")
        for label in library["points"]:
            ranks.append(rank := rank_of(label, points))
            print(f"  {rank.best:>4} {rank.worst:>4}  {label.partition(':')[2]}")
    recalls = []
    for side, found in (("against us", [one.worst for one in ranks]), ("for us", [one.best for one in ranks])):
        hits = sum(rank <= TOP for rank in found)
        recalls.append(hits / len(found))
        print(
            f"ties {side}: recall@{TOP} {hits}/{len(found)} = {recalls[-1]:.2f}, median rank {statistics.median(found)}"
        )
    return int(recalls[0] < FLOOR)


if __name__ == "__main__":
    sys.exit(main())
