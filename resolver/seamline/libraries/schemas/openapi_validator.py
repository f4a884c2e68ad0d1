"""express-openapi-validator: a middleware that holds each request against an OpenAPI document."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.schemas import ANY, Contract, Object
from seamline.domain.values import TRUE, External, literal
from seamline.libraries.schemas.openapi_documents import contract_in_document
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all
from seamline.rules.schemas.library import FieldContext, Operation
from seamline.rules.slices import value_at
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import folder_of, joined
from seamline.syntax import ir

_MIDDLEWARE = "express-openapi-validator.middleware"


def with_validated_inputs(run: FieldContext, operation: Operation, observed: Contract) -> Contract:
    """The handler still decides the response."""
    package = package_folder(run.project, folder_of(operation.at.file))
    documents = (file for home, file in _documents(run.project) if home == package)
    found = next(filter(None, (contract_in_document(run, file, operation, "accepted") for file in documents)), None)
    if found is None:
        return observed
    is_open = type(body := run.expand(found.body)) is not Object or body.is_open
    taken = replace(observed, path=found.path, query=found.query, headers=found.headers)
    if not is_open or observed.body == ANY:
        taken = replace(taken, body=found.body, encoding=found.encoding, needs_body=found.needs_body)
    return replace(taken, documented=found.response) if observed.response == ANY else taken


@query
def _documents(project: Project) -> tuple[tuple[str, str], ...]:
    """Each with its package. One is left out if the middleware's options may let a request pass unchecked."""
    found = []
    for file in files_with_all(project, "typescript", "apiSpec", "middleware"):
        home = package_folder(project, folder_of(file))
        for unit in (one.unit for one in mentions(project, file, "middleware")):
            for call in (one for one in ir.walk(project.unit(file, unit)) if type(one) is ir.Call and one.args):
                run = project.inspector(at := Anchor(file, unit, call.callee.n))
                if ir.dotted(call.callee).endswith("middleware") and value_at(run, at) == External(_MIDDLEWARE):
                    given = run.merged(value_at(run, replace(at, node=call.args[0].n)))
                    is_lenient = (
                        given.rest
                        or given.fields.get("validateRequests", TRUE) != TRUE
                        or "ignorePaths" in given.fields
                    )
                    if (path := literal(given.fields.get("apiSpec"))) and not is_lenient:
                        found.append((home, joined(home, path)))
    return tuple(found)
