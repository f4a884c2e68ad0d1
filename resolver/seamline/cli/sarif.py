"""Findings as a SARIF 2.1.0 log, for code scanning services."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from seamline import __version__

if TYPE_CHECKING:
    from seamline.answers.finding_shapes import Finding, FindingsAnswer
    from seamline.base.anchors import Place

_RULES = {
    "no-route": "No route serves this request's path.",
    "wrong-method": "A route serves this request's path, but not with its method.",
    "shadowed-route": "An earlier route takes every request meant for this one.",
    "proxy-bypass": "Spring's proxy cannot honour this annotation.",
    "unknown-field": "The handler does not take this field or query parameter.",
    "missing-field": "The handler requires a field or query parameter that is not sent.",
    "absent-field": "The response lacks this field.",
}


def sarif_log(answer: FindingsAnswer) -> dict[str, Any]:
    rules = [{"id": code, "shortDescription": {"text": meaning}} for code, meaning in _RULES.items()]
    notes = [{"level": "note", "message": _message(caveat)} for caveat in answer.caveats]
    notes += [{"level": "warning", "message": _message(f"{gap.code}: {gap.message}")} for gap in answer.gaps]
    run = {
        "tool": {"driver": {"name": "Seamline", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, answer.findings, _fingerprints(answer.findings))),
        "properties": {"approximate": answer.approximate},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """By which a service knows a finding again after its line has moved. Equal ones in a file are numbered."""
    seen: Counter[str] = Counter()
    for finding in findings:
        key = f"{_artifact(finding.location)['uri']} {finding.identity}"
        seen[key] += 1
        yield f"{hashlib.sha256(key.encode()).hexdigest()[:16]}:{seen[key]}"


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.code,
        "level": "warning",
        "message": _message(finding.message),
        "locations": [_location(finding.location)],
        "partialFingerprints": {"seamlineFinding/v1": fingerprint},
        "relatedLocations": [
            {"id": number, "message": _message(one.text), **_location(one.location)}
            for number, one in enumerate(finding.related)
        ],
    }
    if fix := finding.fix:
        replacement = {"deletedRegion": _region(fix.location), "insertedContent": {"text": fix.text}}
        change = {"artifactLocation": _artifact(fix.location), "replacements": [replacement]}
        result["fixes"] = [{"description": _message(fix.title), "artifactChanges": [change]}]
    return result


def _message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[][\\]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _location(place: Place) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(place), "region": _region(place)}}


def _artifact(place: Place) -> dict[str, str]:
    """Services read paths from the top of the checkout, where CI runs, whatever the roots are."""
    file, here = Path(place.file), Path.cwd()
    return {"uri": quote(file.relative_to(here).as_posix()) if file.is_relative_to(here) else file.as_uri()}


def _region(place: Place) -> dict[str, int]:
    start = {"startLine": place.line + 1, "startColumn": place.column + 1}
    return {**start, "endLine": place.end_line + 1, "endColumn": place.end_column + 1}
