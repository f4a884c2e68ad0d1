"""Where a client and a route disagree about a field, and that is certain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.fields.contracts import forms
from seamline.boundaries.fields.doubts import (
    defeats_caches,
    is_added_to_copies,
    is_assigned_nearby,
    is_in_fallback,
    is_probed,
    is_read_anywhere,
    is_spelled_as_key,
    is_written_by_callers,
    is_written_for_request,
    may_be_converted,
    may_read_failure,
    reads_of,
    tags_tested,
)
from seamline.boundaries.fields.pairing import Pair, Side, fields_named, forms_at, pairs_of
from seamline.boundaries.fields.traffic import Traffic, all_traffic, traffic_from
from seamline.domain.patterns import Parameter
from seamline.domain.schemas import ANY, NULL, Field, ListOf, Object, Scalar, Schema, alternatives, one_of
from seamline.index.exchanges import FieldRead
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.schemas.exchanges import ITEM
from seamline.rules.schemas.naming import without_convention

Kind = Literal["unknown-field", "missing-field", "absent-field"]
_LEAST_SHARED = 3  # fields that a type and an object must share before one difference is taken for a rename


class Mismatch(Struct, frozen=True):
    """`at` is the client's side of it. `others` are the server's fields that the client has no match for."""

    kind: Kind
    name: str
    at: Anchor
    traffic: Traffic
    side: Side
    others: tuple[Field, ...] = ()
    is_rejected: bool = False
    is_declared: bool = False
    is_optional: bool = False  # of a type's member: the fault then lies with the code that reads it
    is_lone: bool = False  # of a type's member: the server has all other members that the type requires
    is_renamed: bool = False  # of a type's member: all others agree, and a field that it lacks stands in its very place


Verdict = Mismatch | Literal["right", "unknown"]


@query
def mismatches(analysis: Analysis) -> tuple[Mismatch, ...]:
    verdicts: dict[object, list[Verdict]] = {}
    for entry in dict.fromkeys(traffic.linked.entry for traffic in all_traffic(analysis)):
        for key, verdict in _verdicts_from(analysis, entry):
            verdicts.setdefault(key, []).append(verdict)
    agreed = filter(None, map(_agreed, verdicts.values()))
    placed = (moved for one in agreed if _is_worth_reporting(analysis, one) for moved in _placed(analysis, one))
    return tuple({(one.kind, one.name, one.at): one for one in placed}.values())


def _agreed(verdicts: list[Verdict]) -> Mismatch | None:
    """One place may be part of many exchanges. It is at fault if it is so in all of them.

    A rename is one although some could not be read, and that of a required member even if another has the field.
    """
    faults = [one for one in verdicts if type(one) is Mismatch]
    if len(faults) < len(verdicts):
        faults = [one for one in faults if one.is_renamed and not (one.is_optional and "right" in verdicts)]
    return min(
        faults,
        key=lambda one: (not one.is_renamed, not one.is_lone, len(one.traffic.linked.request.stack)),
        default=None,
    )


def _placed(analysis: Analysis, mismatch: Mismatch) -> list[Mismatch]:
    if not mismatch.is_optional:
        return [mismatch]
    if not mismatch.is_renamed and is_added_to_copies(analysis, mismatch.at):
        return []
    reads = reads_of(analysis, mismatch.at)
    if mismatch.is_renamed and not reads:
        return [mismatch]
    return [replace(mismatch, at=at) for at in reads if not is_probed(analysis, at, mismatch.name, is_lenient=False)]


@query
def _verdicts_from(analysis: Analysis, entry: EntryPoint) -> tuple[tuple[object, Verdict], ...]:
    return tuple(verdict for traffic in traffic_from(analysis, entry) for verdict in _verdicts(analysis, traffic))


def _verdicts(analysis: Analysis, traffic: Traffic) -> Iterator[tuple[object, Verdict]]:
    """For each place that the exchange involves: what is wrong there, if anything."""
    pairs = pairs_of(analysis, traffic)
    contract = traffic.contract
    if traffic.exchange.body == NULL and contract.needs_body:
        pairs.append(Pair("body", Object(), tuple(forms(analysis, contract.body)), False))
    # A link that rests on an assumption is borne out by the fields that both sides have.
    is_confirmed = any(pair.shared for pair in pairs) or any(
        _field_read(analysis, traffic, read) for read in traffic.exchange.reads
    )
    is_sure = traffic.is_sole and (is_confirmed or not any(link.is_guess for link in traffic.linked.links))
    for pair in pairs:
        can_tell = is_sure and pair.is_closed and (pair.side != "response" or contract.enforces_response)
        for field in pair.client.fields:
            # An open object that lacks the field too is no reason to think that a client's type is right.
            is_open = pair.side == "response" and contract.enforces_response and pair.objects and not pair.is_closed
            is_silent = is_open and not pair.counterparts(field.name)
            if field.at and not is_silent and (pair.side == "response" or not pair.is_declared or _rejects(pair)):
                fault = _unmatched(analysis, traffic, pair, field) if can_tell else None
                otherwise: Verdict = "right" if pair.counterparts(field.name) else "unknown"
                yield (field.at, field.name, pair.side == "response"), fault or otherwise
        if can_tell and pair.side != "response":
            yield from _missing(traffic, pair)
    if contract.body == ANY:  # a key that may also go to a body which we cannot read may be meant for that
        sent = (field for form in alternatives(traffic.exchange.body) if type(form) is Object for field in form.fields)
        yield from (((field.at, field.name, False), "unknown") for field in sent)
    if traffic.exchange.types and not any(pair.side == "response" for pair in pairs):
        for declared in traffic.exchange.types:
            yield from _unchecked_members(analysis, forms_at(analysis, declared.schema, declared.members))
    for pair in (pair for pair in pairs if pair.side == "response"):
        for field in (field for field in pair.client.fields if type(field.schema) is not Scalar):
            if ANY in forms_at(analysis, one_of(pair.server), (field.name,)):
                yield from _unchecked_members(analysis, forms(analysis, field.schema))
    for read in traffic.exchange.reads:
        fault = _absent(analysis, traffic, read) if is_sure and contract.enforces_response else None
        yield read.at, fault or "unknown"


def _unchecked_members(analysis: Analysis, declared: list[Schema]) -> Iterator[tuple[object, Verdict]]:
    """A type that is also declared for a response which we cannot read may be right about that one."""
    for form in declared:
        for inner in forms(analysis, form.item) if type(form) is ListOf else [form]:
            for field in inner.fields if type(inner) is Object else ():
                yield (field.at, field.name, True), "unknown"


def _rejects(pair: Pair) -> bool:
    return all(form.extra == "rejected" for form in pair.objects)


def _unclaimed(pair: Pair) -> tuple[Field, ...]:
    names = {field.name for field in pair.client.fields}
    return tuple(
        field
        for form in pair.objects
        for field in form.fields
        if not field.hidden and names.isdisjoint((field.name, *field.aliases))
    )


def _unmatched(analysis: Analysis, traffic: Traffic, pair: Pair, field: Field) -> Mismatch | None:
    if field.at is None or pair.counterparts(field.name) or field.schema == NULL or "[" in field.name:
        return None
    if pair.is_declared and not pair.is_alone:
        return None
    if pair.side == "response":
        return _absent_member(traffic, pair, field, field.at)
    if pair.is_declared and not field.required:
        return None
    if any(form.extra == "accepted" for form in pair.objects):
        return None
    is_deliberate = is_written_for_request(analysis, field.at, traffic.linked.request.stack)
    is_deliberate &= not (pair.side == "query" and defeats_caches(analysis, field.at))
    if not _rejects(pair) and (not is_deliberate or _is_sent_back(analysis, traffic, pair, field)):
        return None
    return Mismatch(
        "unknown-field", field.name, field.at, traffic, pair.side, _unclaimed(pair), _rejects(pair), pair.is_declared
    )


def _absent_member(traffic: Traffic, pair: Pair, field: Field, at: Anchor) -> Mismatch | None:
    others = _unclaimed(pair)
    lacking = [one for one in pair.client.fields if one is not field and not pair.counterparts(one.name)]
    if lacking and 3 * pair.shared < len(pair.client.fields):  # so unlike, the type describes something else
        return None
    # An optional member may be the client's own. It is not, if all else agrees but for one field of the server's.
    is_odd_one_out = len({other.name for other in others}) == 1 and not lacking
    is_renamed = (
        not lacking and pair.shared >= _LEAST_SHARED and any(_takes_place(pair, field, one.name) for one in others)
    )
    if not (field.required or is_odd_one_out or is_renamed):
        return None
    return replace(
        Mismatch("absent-field", field.name, at, traffic, pair.side, others, is_declared=True),
        is_optional=not field.required,
        is_lone=bool(others) and not any(one.required for one in lacking),
        is_renamed=is_renamed,
    )


def _takes_place(pair: Pair, member: Field, name: str) -> bool:
    """Whether the server's field stands between the same two neighbours. A client's own member is mostly the last."""

    def neighbours(whole: Object, name: str) -> list[str]:
        names = [field.name for field in whole.fields if not field.hidden]
        at = names.index(name) if name in names else 0
        return [names[at - 1], names[at + 1]] if 0 < at < len(names) - 1 else []

    around = neighbours(pair.client, member.name)
    return bool(around) and any(neighbours(form, name) == around for form in pair.objects)


def _is_sent_back(analysis: Analysis, traffic: Traffic, pair: Pair, field: Field) -> bool:
    """Whether an ignored key only repeats what the server has anyway: a part of the path, or of the stored record."""
    contract = traffic.contract
    in_path = [token.name for token in traffic.route.pattern.tokens if isinstance(token, Parameter)]
    if any(without_convention(name).endswith(without_convention(field.name)) for name in in_path):
        return True
    if pair.side == "body" and fields_named(forms(analysis, contract.query), field.name):
        return bool(fields_named(forms(analysis, traffic.exchange.query), field.name))
    return pair.side == "body" and bool(fields_named(forms(analysis, contract.response), field.name))


def _missing(traffic: Traffic, pair: Pair) -> Iterator[tuple[object, Mismatch]]:
    if pair.client.is_open or not pair.is_alone or (pair.is_declared and not pair.client.fields):
        return
    if pair.side == "body" and not traffic.contract.needs_body and not pair.client.fields:
        return
    names = {field.name.partition("[")[0] for field in pair.client.fields}
    lacking = (
        [field for field in form.fields if field.required and names.isdisjoint((field.name, *field.aliases))]
        for form in pair.objects
    )
    written = tuple(field.at for field in pair.client.fields if field.at) or traffic.linked.request.stack[-1:]
    for field in min(lacking, key=len):
        mismatch = Mismatch(
            "missing-field", field.name, traffic.site, traffic, pair.side, (field,), True, pair.is_declared
        )
        yield (traffic.route.handler, field, written), mismatch


def _field_read(analysis: Analysis, traffic: Traffic, read: FieldRead) -> list[Field]:
    return fields_named(forms_at(analysis, traffic.contract.response, read.steps[:-1]), read.steps[-1])


def _absent(analysis: Analysis, traffic: Traffic, read: FieldRead) -> Mismatch | None:
    *above, name = read.steps
    holder = Pair("response", Object(), tuple(forms_at(analysis, traffic.contract.response, tuple(above))), False)
    if not read.is_sure or name == ITEM or not holder.is_closed or holder.counterparts(name):
        return None
    if not above and _is_off_by_an_envelope(analysis, traffic, name):
        return None
    if not above and traffic.route.handler and may_read_failure(analysis, read.at, name, traffic.route.handler.at):
        return None
    if not above and is_in_fallback(analysis, name, traffic.linked.request.stack):
        return None
    for tag, value in tags_tested(analysis, read.at):  # a variant that the server may never send is the client's own
        tags = (form for field in holder.counterparts(tag) for form in forms(analysis, field.schema))
        if not any(type(form) is Scalar and value in form.choices for form in tags):
            return None
    entry = traffic.linked.entry
    is_shared = (read.at.file, read.at.unit) != (entry.file, entry.unit)
    if is_probed(analysis, read.at, name, is_lenient=is_shared or not above):
        return None
    return Mismatch("absent-field", name, read.at, traffic, "response", _unclaimed(holder))


def _is_off_by_an_envelope(analysis: Analysis, traffic: Traffic, name: str) -> bool:
    """Whether middleware that we did not see seems to put an envelope on the response, or to take one off."""
    response = traffic.contract.response
    top = forms(analysis, response)
    second_steps = (
        read.steps[1] for read in traffic.exchange.reads if read.steps[1:] and not fields_named(top, read.steps[0])
    )
    if any(fields_named(top, step) for step in second_steps):
        return True
    members = {field.name for form in top if type(form) is Object for field in form.fields}
    return any(fields_named(forms_at(analysis, response, (member,)), name) for member in members)


def _is_worth_reporting(analysis: Analysis, mismatch: Mismatch) -> bool:
    name, traffic = mismatch.name, mismatch.traffic
    pairs = pairs_of(analysis, traffic) if mismatch.kind == "missing-field" else []
    opposite = [field for pair in pairs for field in pair.client.fields] or mismatch.others
    if may_be_converted(analysis, name, [field.name for field in opposite]):
        return False
    if mismatch.kind == "missing-field" and mismatch.is_declared:
        return not is_written_by_callers(analysis, name, traffic.linked.entry)
    if mismatch.kind != "absent-field":
        return True
    if mismatch.is_declared and not _is_used(analysis, mismatch):
        return False
    return not is_assigned_nearby(analysis, name, {mismatch.at.file, *(at.file for at in traffic.linked.request.stack)})


def _is_used(analysis: Analysis, member: Mismatch) -> bool:
    """A member that nothing reads breaks nothing. The more it looks renamed, the less proof of a read it takes."""
    if is_read_anywhere(analysis, member.name):
        return member.is_lone or bool(reads_of(analysis, member.at))
    return member.is_renamed and is_spelled_as_key(analysis, member.name)
