"""Score Seamline against the cross-stack keys, over LSP."""

import argparse
import os
import sys
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from oracle.crossstack import measures as scorers
from oracle.crossstack import report
from oracle.crossstack.breaks import score_breaks
from oracle.crossstack.corpus import APPLICATIONS, BenchmarkError, root_of, select
from oracle.crossstack.engine import REPOSITORY, archived, server_command, started, wait_until_ready
from oracle.crossstack.keys import Model, Route, Screens, Site, digest, key_file, read
from oracle.crossstack.ratios import LOW_RECALL
from oracle.crossstack.results import RESULTS, Result, Tally, load, save
from oracle.lsp_client import LspClient, LspError

# Each with the kind of key that it reads. `breaks` edits buffers, so it comes last.
MEASURES = {
    "http": "http",
    "chains": "http",
    "callers": "http",
    "screens": "screens",
    "routes": "routes",
    "tables": "tables",
    "breaks": "http",
}


def score(
    corpus: Path,
    names: Sequence[str],
    command: Sequence[str],
    measures: Collection[str] = MEASURES,
    commit: str | None = None,
) -> Result:
    result = Result(commit)
    if unkeyed := [name for name in names if not key_file("http", name).exists()]:
        raise BenchmarkError(f"there is no cross-stack key for {', '.join(unkeyed)}")
    for name, root in {name: root_of(corpus, name) for name in names}.items():
        digests = {measure: digest(key_file(kind, name)) for measure, kind in MEASURES.items() if measure in measures}
        if not any(digests.values()):
            continue
        print(f"scoring {name}", file=sys.stderr, flush=True)
        with started(command, root, APPLICATIONS[name].folders) as client:
            with suppress(LspError):  # a server that has died shows in the failed requests
                wait_until_ready(client)
                result.requests[name] = client.request("seamline/status", {})["requests"]
            for measure, its_digest in digests.items():
                if not its_digest or not (tally := _measure(client, measure, name)):
                    continue
                result.tallies.setdefault(measure, {})[name] = tally
                result.key_digests[f"{MEASURES[measure]}/{name}.jsonl"] = its_digest
                if measure == "http" and (recall := tally.counts.recall) is not None and recall < LOW_RECALL:
                    result.gaps[name] = scorers.doctors_gaps(client, tally)
    return result


def _measure(client: LspClient, measure: str, name: str) -> Tally | None:
    """None where the key says nothing of the measure."""
    key = key_file(MEASURES[measure], name)
    if measure == "routes":
        return scorers.score_routes(client, read(key, Route))
    if measure == "tables":
        return scorers.score_tables(client, read(key, Model))
    if measure == "screens":
        return scorers.score_screens(client, read(key, Screens))
    sites = read(key, Site)
    if measure == "http":
        return scorers.score_http(client, sites, name)
    if measure == "callers":
        return scorers.score_callers(client, sites)
    if measure == "breaks":
        return score_breaks(client, sites)
    return scorers.score_chains(client, sites) if any(site.tables or site.not_tables for site in sites) else None


def _run(options: argparse.Namespace) -> Result:
    if not options.corpus:
        raise BenchmarkError("give --corpus or set SEAMLINE_CORPUS")
    names = select(options.names or ["tuned"])
    # A record must be reproducible, so it never comes from uncommitted code.
    revision = options.engine_commit or (options.record and "HEAD")
    with archived(revision) if revision else nullcontext((None, REPOSITORY)) as (commit, tree):
        result = score(options.corpus, names, server_command(tree), options.measure or MEASURES, commit)
    if options.record:
        save(result, RESULTS / f"{options.record}.json")
    return result


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.crossstack.score", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="an application or a set; default: tuned")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"), help="the laid-out trees")
    parser.add_argument("--measure", action="append", choices=MEASURES, help="repeatable; default: all that are keyed")
    parser.add_argument("--engine-commit", metavar="REV", help="score this commit instead of the working tree")
    parser.add_argument("--record", metavar="NAME", help="write results/NAME.json; the commit defaults to HEAD")
    parser.add_argument("--show", metavar="NAME", help="print a recorded result, and run nothing")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each wrong answer and miss")
    options = parser.parse_intermixed_args(arguments)
    try:
        result = load(RESULTS / f"{options.show}.json") if options.show else _run(options)
    except (BenchmarkError, LspError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(*report.lines(result, options.verbose), sep="\n")
    return 1 if report.faults(result) else 0


if __name__ == "__main__":
    sys.exit(main())
