import pytest

from fixtures import check_handler, check_routes

APP = """
--- package.json
{ "devDependencies": { "@react-router/dev": "7" } }
--- app/root.tsx
import { Outlet } from "react-router"
export default function App() { return <Outlet /> }
"""
LOADER = "export async function loader() {}\n"


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("api.maps.$id.ts", ["/api/maps/{id}"]),
        ("_auth.maps_.mine.ts", ["/maps/mine"]),
        ("maps._index/route.ts", ["/maps"]),
        ("files.$.ts", ["/files/{rest:path}"]),
        ("($lang).sitemap[.]xml.ts", ["/{lang}/sitemap.xml", "/sitemap.xml"]),
        ("api+/maps+/index.ts", ["/api/maps"]),
        ("maps/helper.ts", []),
        ("maps+/store.server.ts", []),
    ],
)
def test_a_files_name_gives_its_path(name, paths):
    check_routes(f"{APP}--- app/routes/{name}\n{LOADER}", [f"GET {path} loader" for path in paths])


def test_configured_routes_nest():
    config = """--- app/routes.ts
import { flatRoutes } from "@react-router/fs-routes"
import { index, layout, prefix, route, type RouteConfig } from "@react-router/dev/routes"
export default [
  layout("./shell.tsx", [...prefix("api", [index("./a.ts"), route("maps", "./shell.tsx", [route(":id", "b.ts")])])]),
  ...(await flatRoutes({ rootDirectory: "more" })),
] satisfies RouteConfig
"""
    files = "".join(f"--- app/{name}\n{LOADER}" for name in ("a.ts", "b.ts", "more/pins.ts", "routes/unlisted.ts"))
    check_routes(APP + config + files, ["GET /api loader", "GET /api/maps/{id} loader", "GET /pins loader"])


PAGE = """--- app/routes/api.pins.ts
export const loader = async () => null {load}
export const action = async () => null {pin}
--- app/routes/maps.$id.tsx
import {{ useFetcher, useSubmit }} from "react-router"
export async function action() {{}} {own}
export default function Map() {{
  const fetcher = useFetcher(), submit = useSubmit()
  return <button onClick={{() => {call}}} />
}}
"""


def page(call, target=""):
    return PAGE.format(call=call, **{name: "// <- target" * (name == target) for name in ("load", "pin", "own")})


@pytest.mark.parametrize(
    ("call", "target"),
    [
        ("fetcher.$0load('/api/pins')", "load"),
        ("fetcher.$0submit({}, { method: 'delete', action: '/api/pins' })", "pin"),
        ("$0submit({}, { method: 'post' })", "own"),
        ("$0fetch('/api/pins', { method: 'POST' })", "pin"),
    ],
)
def test_requests_reach_loaders_and_actions(call, target):
    check_handler(APP + page(call, target), "exact")


def test_with_no_framework_a_fetcher_sends_nothing():
    check_handler(
        APP.replace("@react-router/dev", "react-router") + page("fetcher.$0load('/api/pins')"), "not-a-request"
    )


def test_a_single_page_application_has_no_server():
    check_routes(f"{APP}--- react-router.config.ts\nexport default {{ ssr: false }}\n--- app/routes/a.ts\n{LOADER}", [])
