"""The measures that only ask. Each compares a server's answers with the rows of one key."""

import re
from collections import defaultdict
from collections.abc import Sequence

from oracle.crossstack.keys import Model, Place, Route, Screens, Site
from oracle.crossstack.results import Gap, Observation, Tally
from oracle.lsp_client import Json, LspClient, LspError

_PARAMETER = re.compile(r"[{<(*\[]|^:")
# Such a file is one component. Any other may hold only a hook or a store that lies on the way.
_COMPONENT_FILE = re.compile(r"\.(vue|svelte|component\.ts)$|(?<!\.component)\.html$")


def score_http(client: LspClient, sites: Sequence[Site], application: str) -> Tally:
    tally = Tally()
    for site in sites:
        if site.expect == "undecidable":
            tally.unscored.append(str(site))
            continue
        answer = ask(client, tally, "seamline/goToHandler", client.position(site.file, site.line, site.col))
        targets = answer.get("targets", [])
        places = [client.place(target["location"]) for target in targets]
        for target, place in zip(targets, places, strict=True):
            tally.observations.append(_observe(application, site, target, site.reaches(place), len(targets)))
        if unlisted := [f"{file}:{line}" for file, line in places if not site.reaches((file, line))]:
            tally.wrong.append(f"{site} -> {', '.join(unlisted)}")
        if any(map(site.reaches, places)):
            tally.right += 1
        elif site.expect == "handler":
            outcome = ": ".join(filter(None, (answer.get("status", "failed"), answer.get("reason"))))
            tally.missed.append(f"{site} {site.method} {site.route} [{site.idiom}] {outcome}")
            if not targets:
                # Without the quoted code, so that refusals of one kind are counted together.
                reason = re.sub(r"`[^`]*`", "`…`", outcome)
                tally.refusals[reason] = tally.refusals.get(reason, 0) + 1
    return tally


def _observe(application: str, site: Site, target: Json, right: bool, targets: int) -> Observation:
    segments = _segments(target["route"])
    return Observation(
        application=application,
        site=str(site),
        evidence_class=target["evidenceClass"],
        confidence=target["confidence"],
        right=right,
        static_segments=len(segments) - segments.count("*"),
        parameters=segments.count("*"),
        evidence_count=len(target["evidence"]),
        targets=targets,
    )


def score_chains(client: LspClient, sites: Sequence[Site]) -> Tally:
    """A site's `tables` are a partial list, so only one of its `not_tables` is wrong."""
    tally = Tally()
    for site in sites:
        if not (site.tables or site.not_tables):
            continue
        answer = ask(client, tally, "seamline/findTables", client.position(site.file, site.line, site.col))
        named = {table["name"].lower() for table in answer.get("tables", []) if table["name"]}
        tally.tables_per_site.append(len(named))
        absent = [f"{site} {table}" for table in site.tables if table.lower() not in named]
        tally.right += len(site.tables) - len(absent)
        tally.missed += absent
        tally.wrong += [f"{site} {table}" for table in site.not_tables if table.lower() in named]
    return tally


def score_callers(client: LspClient, sites: Sequence[Site]) -> Tally:
    """The way back: each keyed handler that a site leads to must have a caller in the site's file."""
    tally = Tally()
    for site in sites:
        for target in targets_of(client, tally, site):
            location = target["location"]
            if not site.reaches(client.place(location)):
                continue
            handler = {"textDocument": {"uri": location["uri"]}, "position": location["range"]["start"]}
            callers = ask(client, tally, "seamline/callers", handler).get("callers", [])
            if site.file in {client.place(caller["location"])[0] for caller in callers}:
                tally.right += 1
            else:
                tally.missed.append(f"{site} {site.method} {site.route}")
    return tally


def score_screens(client: LspClient, rows: Sequence[Screens]) -> Tally:
    """By file. One that the key leaves out is wrong if it is a near miss, or can only be a component."""
    tally = Tally()
    for row in rows:
        upwards = client.position(row.file, row.line, row.col) | {"direction": "up"}
        nodes = ask(client, tally, "seamline/trace", upwards).get("nodes", [])
        reached = {client.place(node["location"])[0] for node in nodes}
        tally.right += len(reached & row.components)
        tally.missed += [f"{row.method} {row.route} {file}" for file in sorted(row.components - reached)]
        tally.wrong += [
            f"{row.method} {row.route} {file}"
            for file in sorted(reached - row.components)
            if file in row.not_components or _COMPONENT_FILE.search(file)
        ]
    return tally


def score_routes(client: LspClient, rows: Sequence[Route]) -> Tally:
    tally = Tally()
    claims: dict[Place, set[tuple[str, str]]] = defaultdict(set)
    for route in ask(client, tally, "seamline/routes", {}).get("routes", []):
        claims[client.place(route["location"])].add((route["method"], _shape(route["path"])))
    confirmed: set[Route] = set()
    for (file, line), claimed in sorted(claims.items()):
        own = [row for row in rows if row.is_at((file, line))]
        if not own:
            tally.unscored.append(f"{file}:{line}")
            continue
        served = {row for row in own if claimed & {(row.method, _shape(row.path)), ("*", _shape(row.path))}}
        confirmed |= served
        if not served or _overclaims(claimed, {(row.method, _shape(row.path)) for row in own}):
            tally.wrong.append(f"{file}:{line} -> {', '.join(map(' '.join, sorted(claimed)))}")
    tally.missed = [f"{row.method} {row.path} {row.file}:{row.line}" for row in rows if row not in confirmed]
    tally.right = len(rows) - len(tally.missed)
    return tally


def _overclaims(claimed: set[tuple[str, str]], true: set[tuple[str, str]]) -> bool:
    """A key shows one configuration, so each true path may have one variant, such as a setting's prefix."""
    paths = {path for _, path in true}
    false_method = any(
        path in paths and method not in ("HEAD", "OPTIONS") and true.isdisjoint({(method, path), ("*", path)})
        for method, path in claimed
    )
    return false_method or len({path for _, path in claimed} - paths) > len(paths)


def score_tables(client: LspClient, rows: Sequence[Model]) -> Tally:
    """Keys omit migrations and association tables, so an unlisted model is wrong only as a class in a keyed file."""
    tally = Tally()
    true = {(row.file, row.model): row.table for row in rows}
    keyed_files, confirmed = {row.file for row in rows}, set()
    for model in ask(client, tally, "seamline/models", {}).get("models", []):
        if not model["table"]:
            continue
        file, line = client.place(model["location"])
        identity, claim = (file, model["name"]), f"{file} {model['name']} -> {model['table']}"
        if true.get(identity) == model["table"]:
            confirmed.add(identity)
        elif identity in true or (file in keyed_files and client.text(file).split("\n")[line - 1].startswith("class ")):
            tally.wrong.append(claim)
        else:
            tally.unscored.append(claim)
    tally.right = len(confirmed)
    tally.missed = [
        f"{file} {name} -> {table}" for (file, name), table in true.items() if (file, name) not in confirmed
    ]
    return tally


def doctors_gaps(client: LspClient, tally: Tally) -> list[Gap]:
    def place(gap: Json) -> str | None:
        return "{}:{}".format(*client.place(gap["location"])) if gap.get("location") else None

    gaps = ask(client, tally, "seamline/doctor", {}).get("gaps", [])
    return [Gap(gap["code"], gap["message"], place(gap), gap["count"]) for gap in gaps]


def targets_of(client: LspClient, tally: Tally, site: Site) -> list[Json]:
    answer = ask(client, tally, "seamline/goToHandler", client.position(site.file, site.line, site.col))
    return list(answer.get("targets", []))


def ask(client: LspClient, tally: Tally, method: str, params: Json) -> Json:
    """A request that fails is noted in the tally, and counts as an empty answer."""
    try:
        return client.request(method, params) or {}
    except LspError as error:
        tally.failed.append(str(error))
        return {}


def _segments(path: str) -> list[str]:
    """With `*` for each one that holds a parameter, in any framework's spelling."""
    return ["*" if _PARAMETER.search(part) else part for part in path.strip("/").split("/") if path.strip("/")]


def _shape(path: str) -> str:
    return "/" + "/".join(_segments(path))
