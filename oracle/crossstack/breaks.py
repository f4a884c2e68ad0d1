"""Planted breaks: a keyed request or its route is misspelt in an unsaved buffer, and a finding should follow."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from oracle.crossstack.keys import Place, Site
from oracle.crossstack.measures import ask, targets_of
from oracle.crossstack.results import Tally
from oracle.lsp_client import LspClient

_PLANTS_PER_SIDE = 8
_BROKEN = ("no-route", "wrong-method")


class _Plant(NamedTuple):
    site: Site
    segment: str
    file: str
    text: str


class _Finding(NamedTuple):
    place: Place
    message: str

    def is_about(self, plant: _Plant) -> bool:
        return self.place[0] == plant.site.file or plant.segment in self.message


def score_breaks(client: LspClient, sites: Sequence[Site]) -> Tally:
    """A finding on a keyed request that nobody broke is wrong. A plant that another route serves is not scored."""
    tally = Tally()
    served = [site for site in sites if site.expect == "handler" and len(site.handlers) == 1]
    untouched = _findings(client, tally)
    accused = {finding.place for finding in untouched}
    tally.wrong = [str(site) for site in served if (site.file, site.line) in accused]
    for side in ("request", "route"):
        for plant in islice(_plants(client, served, side), _PLANTS_PER_SIDE):
            client.edit(plant.file, plant.text)
            before, after = (sum(one.is_about(plant) for one in some) for some in (untouched, _findings(client, tally)))
            if after > before:
                tally.right += 1
            else:
                # A catch-all matches any misspelling, so it is no excuse.
                is_taken = any(":path}" not in target["route"] for target in targets_of(client, tally, plant.site))
                label = f"the {side} of {plant.site} {plant.site.method} {plant.site.route}"
                (tally.unscored if is_taken else tally.missed).append(label)
            client.edit(plant.file, client.text(plant.file))
    return tally


def _plants(client: LspClient, sites: Sequence[Site], side: str) -> Iterator[_Plant]:
    """In the route's last static segment, where the site's line or the handler's decorators spell it just once."""
    for site in sites:
        static = [part for part in (site.route or "").split("/") if re.fullmatch(r"[\w-]+", part)]
        if not static:
            continue
        handler = site.handlers[0]
        file, first, last = site.file, site.line, site.line
        if side == "route":
            file, first, last = handler.file, handler.first_line or handler.line, handler.line
        text = client.text(file)
        spellings = re.finditer(rf"""[/'"`]{static[-1]}(?=[/'"`?])""", text)
        ends = [found.end() for found in spellings if first <= text.count("\n", 0, found.end()) + 1 <= last]
        if len(ends) == 1:
            yield _Plant(site, static[-1], file, f"{text[: ends[0]]}zz{text[ends[0] :]}")


def _findings(client: LspClient, tally: Tally) -> list[_Finding]:
    findings = ask(client, tally, "seamline/findings", {}).get("findings", [])
    return [_Finding(client.place(one["location"]), one["message"]) for one in findings if one["code"] in _BROKEN]
