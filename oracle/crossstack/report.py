"""A result as text, and whether it passes."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from oracle.crossstack.corpus import APPLICATIONS
from oracle.crossstack.ratios import LEAST_F1, LOW_RECALL, Counts, f1_lower_bound, pooled
from oracle.crossstack.results import Result, Tally

# Lists of tables are partial, so naming every table would otherwise score well.
_MOST_TABLES_PER_SITE = 10
_GAPS_SHOWN = 5


def lines(result: Result, verbose: bool = False) -> Iterator[str]:
    yield f"engine: {result.engine_commit or 'the working tree'}"
    for measure, tallies in result.tallies.items():
        yield f"\n{measure}"
        for name, tally in tallies.items():
            yield _row(name, tally.counts)
            for verdict in ("wrong", "missed", "failed", "unscored") if verbose else ():
                yield from (f"      {verdict:9}{entry}" for entry in getattr(tally, verdict))
        groups = {"pooled": list(tallies.values())}
        if measure == "http":
            censuses = [tally for name, tally in tallies.items() if APPLICATIONS[name].census]
            groups = {"pooled, drawn": _drawn(result), "pooled, censuses": censuses}
        yield from (_row(label, pooled(tally.counts for tally in group)) for label, group in groups.items() if group)
        unscored = sum(len(tally.unscored) for tally in tallies.values())
        if measure == "http":
            yield from _http_notes(result, unscored)
        elif measure == "chains":
            yield f"  tables per site, median: {_tables_per_site(result):g}"
        elif measure == "breaks":
            yield f"  plants that another route took: {unscored}"
        elif measure in ("routes", "tables"):
            yield f"  answers outside the key: {unscored}"
    yield from _gaps(result, verbose)
    yield from (f"FAILS: {fault}" for fault in faults(result))


def _http_notes(result: Result, undecidable: int) -> Iterator[str]:
    yield f"  undecidable sites: {undecidable}"
    refusals = sum((Counter(tally.refusals) for tally in result.tallies["http"].values()), Counter[str]())
    yield f"  refusals at sites that have a handler: {refusals.total()}"
    yield from (f"    {count:4}  {reason}" for reason, count in refusals.most_common())
    everywhere = sum(map(Counter[str], result.requests.values()), Counter[str]())
    yield "  all requests, keyed or not: " + ", ".join(f"{n} {status}" for status, n in everywhere.most_common())
    if (bound := _f1_bound(result)) is not None:
        yield f"  F1's lower bound over {len(_drawn(result))} applications is {bound:.3f}, and needs {LEAST_F1:.2f}"


def _gaps(result: Result, verbose: bool) -> Iterator[str]:
    for name, gaps in result.gaps.items():
        yield f"\n{name} has a recall under {LOW_RECALL:.2f}. Gaps that doctor names: {len(gaps)}"
        for gap in gaps if verbose else gaps[:_GAPS_SHOWN]:
            yield f"  {gap.count:4}  {gap.code}: {gap.message}  {gap.place or ''}".rstrip()


def faults(result: Result) -> list[str]:
    found = [
        f"{len(tally.failed)} {measure} requests failed in {name}, the first with: {tally.failed[0]}"
        for measure, tallies in result.tallies.items()
        for name, tally in tallies.items()
        if tally.failed
    ]
    if (bound := _f1_bound(result)) is not None and bound < LEAST_F1:
        found.append("F1 is too low")
    if _tables_per_site(result) > _MOST_TABLES_PER_SITE:
        found.append(f"the median site names over {_MOST_TABLES_PER_SITE} tables")
    return found


def _drawn(result: Result) -> list[Tally]:
    return [tally for name, tally in result.tallies.get("http", {}).items() if not APPLICATIONS[name].census]


def _f1_bound(result: Result) -> float | None:
    return f1_lower_bound([tally.counts for tally in _drawn(result)])


def _tables_per_site(result: Result) -> float:
    return median([n for tally in result.tallies.get("chains", {}).values() for n in tally.tables_per_site] or [0])


def _row(label: str, counts: Counts) -> str:
    ratios = (
        f"{name} {getattr(counts, name):.3f} [{interval[0]:.3f}, {interval[1]:.3f}]" if interval else f"{name} null"
        for name, interval in counts.intervals().items()
    )
    return f"  {label:17} {'  '.join(ratios)}  right {counts.right}, wrong {counts.wrong}, missed {counts.missed}"
