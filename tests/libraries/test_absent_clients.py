"""Generated clients that are not committed. The names are those that each generator wrote for `DOCUMENT`."""

import json

import pytest
import yaml

from fixtures import check_handler, opened
from seamline.answers.gaps.report import doctor
from seamline.workspace import Position

DOCUMENT = """
openapi: 3.0.3
servers: [{url: /api/v1}]
paths:
  /pots:
    get: {operationId: listPots, tags: [pots]}
    post: {operationId: pots-add_pot, tags: [pots]}
  /pots/{id}:
    get: {operationId: PotsController_findOne, tags: [Flower Pots]}
    delete: {operationId: delete, tags: [pots]}
  /lids/{lid_id}/marks:
    get: {}
"""
HANDLERS = {
    "all_pots": 'get("/api/v1/pots")',
    "add": 'post("/api/v1/pots")',
    "one": 'get("/api/v1/pots/{id}")',
    "remove": 'delete("/api/v1/pots/{id}")',
    "marks": 'get("/api/v1/lids/{lid}/marks")',
}


def project(client, handler=None, document=f"--- docs/openapi.yaml\n{DOCUMENT}", manifest="{}"):
    routes = "".join(
        f"@app.{route}\ndef {name}(): ...{'  # <- target' * (name == handler)}\n" for name, route in HANDLERS.items()
    )
    server = f"--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{routes}"
    return f"--- web/package.json\n{manifest}\n--- web/a.tsx\n{client}\n{document}\n{server}"


@pytest.mark.parametrize(
    ("imported", "call", "handler"),
    [
        # openapi-generator 7.26: typescript-fetch and typescript-axios
        ("{ PotsApi }", "new PotsApi().list$0Pots()", "all_pots"),
        ("{ PotsApi }", "new PotsApi().potsAddPot$0Raw({})", "add"),
        ("{ PotsApi }", "new PotsApi()._del$0ete({ id })", "remove"),
        ("{ FlowerPotsApiFactory }", "FlowerPotsApiFactory().potsController$0FindOne(id)", "one"),
        ("{ DefaultApi }", "new DefaultApi().lidsLidId$0MarksGet(id)", "marks"),
        # openapi-typescript-codegen 0.31
        ("{ PotsService }", "PotsService.del$0ete(id)", "remove"),
        ("{ DefaultService }", "DefaultService.getLids$0Marks(id)", "marks"),
        # Orval 7.13
        ("{ useListPots }", "useList$0Pots()", "all_pots"),
        ("{ getPotsAddPotMutationOptions }", "getPotsAdd$0PotMutationOptions()", "add"),
        ("{ useGetLidsLidIdMarks }", "useGetLids$0LidIdMarks(id)", "marks"),
        # Hey API 0.80
        ("{ delete_ }", "dele$0te_({ path: { id } })", "remove"),
        ("{ listPotsOptions }", "useQuery(listPots$0Options())", "all_pots"),
        ("{ potsAddPot }", "useMutation({ mutationFn: potsAdd$0Pot })", "add"),
        ("* as sdk", "sdk.getLidsBy$0LidIdMarks({})", "marks"),
    ],
)
def test_a_generated_name_leads_to_its_operation_s_handler(imported, call, handler):
    check_handler(project(f"import {imported} from './generated'\nexport const f = (id) => {call}", handler), "strong")


@pytest.mark.parametrize(
    "client",
    [
        "export class C { constructor(private pots: PotsService) {} load() { this.pots.list$0Pots().subscribe() } }",
        "export class C { pots = inject(PotsService); load() { this.pots.listPots$Resp$0onse() } }",
    ],
    ids=["openapi-generator", "ng-openapi-gen 1.1"],
)
def test_an_injected_service(client):
    imports = "import { inject } from '@angular/core'\nimport { PotsService } from './api/pots.service'\n"
    check_handler(project(imports + client, "all_pots"))


def test_the_client_that_openapi_client_axios_makes():
    client = """import OpenAPIClientAxios from 'openapi-client-axios'
const api = new OpenAPIClientAxios({ definition: '/openapi.json' })
export async function f() { const client = await api.getClient(); client.PotsController_find$0One(1) }"""
    check_handler(project(client, "one"))


def test_a_published_client_with_a_document_in_json():
    client = "import { listPots, potsAddPot, potsControllerFindOne } from '@shop/sdk'\nlist$0Pots()"
    document = "--- openapi.json\n" + json.dumps(yaml.safe_load(DOCUMENT), indent="\t")
    check_handler(project(client, "all_pots", document, '{"dependencies": {"@shop/sdk": "1"}}'))


@pytest.mark.parametrize(
    "client",
    [
        "import { listPots } from 'garden'\nlist$0Pots()",
        "import * as lodash from 'lodash'\nlodash.del$0ete(1)",
        "import { PotsApi } from './generated'\nconst listPots = () => []\nlist$0Pots()",
        "import { PotsApi } from './generated'\nexport const f = (cache) => cache.del$0ete(1)",
        "import { FlowerPotsApi } from './generated'\nnew FlowerPotsApi().list$0Pots()",
        "import { PotsApi } from './generated'\n"
        "export async function f() { const pots = await new PotsApi().listPots(); pots.del$0ete(1) }",
    ],
    ids=["another package", "a whole package", "own function", "another object", "another tag", "a response"],
)
def test_a_namesake_is_no_request(client):
    with opened(project(client, manifest='{"dependencies": {"garden": "1"}}')) as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == "not-a-request"


def test_two_operations_of_one_name_are_ambiguous():
    other = "--- docs/other-api.yaml\nopenapi: 3.1.0\npaths: {/api/v1/pots: {post: {operationId: listPots}}}"
    text = project("import { listPots } from './generated'\nlist$0Pots()") + other
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, len(answer.candidates)) == ("ambiguous", 2)


def test_the_handler_knows_its_caller_and_a_wrapper_s_call_its_handler():
    client = """import { PotsApi } from './generated'
const api = new PotsApi()
const load = () => api.listPots()
export const Page = () => <button onClick={() => lo$0ad()} />"""
    with opened(project(client, "all_pots")) as fixture:
        place = fixture.workspace.handler(fixture.cursor).targets[0].location
        callers = fixture.workspace.callers(Position(place.file, place.line, place.column))
        assert [fixture.line_of(one.location) for one in callers] == [("web/a.tsx", 3)]
        assert {route.name for route in fixture.workspace.export().routes if route.screens} == {"all_pots"}
        assert doctor(fixture.workspace.analysis).gaps == ()


@pytest.mark.parametrize(
    ("imported", "manifest"), [("PotsApi", "{}"), ("useListPots", '{"devDependencies": {"orval": "7"}}')]
)
def test_with_no_document_the_client_is_a_gap(imported, manifest):
    with opened(project(f"import {{ {imported} }} from './generated'", document="", manifest=manifest)) as fixture:
        (gap,) = doctor(fixture.workspace.analysis).gaps
        assert (gap.code, fixture.line_of(gap.location)) == ("absent-client", ("web/a.tsx", 1))


@pytest.mark.parametrize("client", ["// import { PotsApi } from './generated'", "import { Button } from '@ui/core'"])
def test_a_comment_or_an_installed_package_is_no_absent_client(client):
    manifest = '{"devDependencies": {"orval": "7", "@ui/core": "1"}}'
    aliases = '\n--- web/tsconfig.json\n{"compilerOptions": {"paths": {"@*": ["./src/*"]}}}'
    with opened(project(client, document="", manifest=manifest) + aliases) as fixture:
        assert doctor(fixture.workspace.analysis).gaps == ()


def test_an_ignore_file_brings_back_a_client_that_git_ignores():
    files = """
--- web/.gitignore
generated
--- web/.ignore
!generated
--- web/generated/index.ts
export class PotsApi { listPots() { return fetch('/api/v1/pots') } }
"""
    client = "import { PotsApi } from './generated'\nnew PotsApi().list$0Pots()"
    check_handler(project(client, "all_pots", files), "exact")


def test_a_module_that_is_there_may_hand_the_client_on():
    client = "import { PotsApi } from './api'\nnew PotsApi().list$0Pots()\n--- web/api.ts\nexport * from './generated'"
    check_handler(project(client, "all_pots"))
