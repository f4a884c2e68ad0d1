"""Compare `seamline openapi` with the OpenAPI document that an application generated from itself."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from oracle.crossstack.corpus import BenchmarkError, root_of
from oracle.crossstack.engine import REPOSITORY
from oracle.crossstack.ratios import Counts, pooled
from oracle.fields import HERE

LEAST_PRECISION, LEAST_RECALL = 0.97, 0.93
DOCUMENTS: dict[str, str] = json.loads((HERE / "documents.json").read_bytes())
_METHODS = ("get", "post", "put", "patch", "delete")
_START = "from seamline.cli.main import main; main()"

Json = dict[str, Any]
Names = dict[str, set[str]]  # by part, such as `GET /books/{} response`


def names_in(document: Json) -> Names:
    """For each operation: its query parameters, and the top-level fields of its body and its successful responses."""

    def followed(node: Json) -> Json:
        target: Any = document
        for step in node.get("$ref", "").split("/")[1:]:
            target = target.get(step.replace("~1", "/").replace("~0", "~"), {})
        return followed(target) if "$ref" in node and target is not document else node

    def fields(holders: list[Json]) -> Iterator[str]:
        media = (one for holder in holders for one in followed(holder).get("content", {}).values() if one)
        pending, seen = [one.get("schema") for one in media], set[int]()
        while pending:
            written = pending.pop()
            if isinstance(written, dict) and id(schema := followed(written)) not in seen:
                seen.add(id(schema))
                yield from schema.get("properties", ())
                pending.append(schema.get("items"))
                pending += (part for word in ("allOf", "anyOf", "oneOf") for part in schema.get(word, ()))

    names: Names = {}
    for path, item in document["paths"].items():
        for method in (method for method in _METHODS if method in item):
            operation, label = item[method], f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path).rstrip('/')}"
            parameters = map(followed, item.get("parameters", []) + operation.get("parameters", []))
            successes = [one for status, one in operation.get("responses", {}).items() if str(status)[0] == "2"]
            names[f"{label} query"] = {one["name"] for one in parameters if one.get("in") == "query"}
            names[f"{label} body"] = set(fields([operation.get("requestBody", {})]))
            names[f"{label} response"] = set(fields(successes))
    return names


def compared(true: Names, ours: Names) -> tuple[Counts, list[str]]:
    """With a line for each difference. A part for which the application lists no name is not scored."""
    right, wrong, missed = 0, list[str](), list[str]()
    for part, names in true.items():
        found = ours.get(part, set()) if names else set()
        right += len(names & found)
        wrong += (f"wrong  {part} {name}" for name in sorted(found - names))
        missed += (f"missed {part} {name}" for name in sorted(names - found))
    return Counts(right, len(wrong), len(missed)), wrong + missed


def written_by_seamline(root: Path, hidden: str) -> Json:
    """From a copy of the application that lacks its own document."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, root.name), copy_function=_link_or_copy)
        (copy / hidden).unlink()
        paths = os.pathsep.join(str(REPOSITORY / folder) for folder in ("resolver", "lsp"))
        environment = {**os.environ, "PYTHONPATH": paths, "SEAMLINE_CACHE_DIR": str(Path(scratch, "cache"))}
        command = [sys.executable, "-P", "-c", _START, "openapi", "--root", str(copy)]
        run = subprocess.run(command, capture_output=True, text=True, env=environment)
    if run.returncode:
        raise BenchmarkError(f"seamline openapi failed on {root.name}: {run.stderr.strip()}")
    return dict(json.loads(run.stdout))


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system
        shutil.copyfile(source, target)


def _line(name: str, counts: Counts) -> str:
    ratios = f"precision {counts.precision or 0:.3f}  recall {counts.recall or 0:.3f}"
    return f"{name:10} {ratios}  ({counts.right} right, {counts.wrong} wrong, {counts.missed} missed)"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.fields.documents", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="APPLICATION", help=f"by default {', '.join(DOCUMENTS)}")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"))
    parser.add_argument("-v", "--verbose", action="store_true", help="list each difference")
    options = parser.parse_intermixed_args(arguments)
    if options.corpus is None:
        parser.error("give --corpus or set SEAMLINE_CORPUS")
    if unknown := set(options.names) - DOCUMENTS.keys():
        parser.error(f"no document for {', '.join(sorted(unknown))}")
    scores = []
    try:
        for name in options.names or DOCUMENTS:
            root, file = root_of(options.corpus.resolve(), name), DOCUMENTS[name]
            own = (json.loads if file.endswith(".json") else yaml.safe_load)((root / file).read_bytes())
            counts, differences = compared(names_in(own), names_in(written_by_seamline(root, file)))
            scores.append(counts)
            print(_line(name, counts), *(differences if options.verbose else ()), sep="\n    ", flush=True)
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    total = pooled(scores)
    print(_line("pooled", total))
    return 0 if (total.precision or 0) >= LEAST_PRECISION and (total.recall or 0) >= LEAST_RECALL else 1


if __name__ == "__main__":
    sys.exit(main())
