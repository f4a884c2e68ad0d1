"""What the differential suites leave out: tables, guards, lists that cannot be read, and packages with no model."""

import pytest

from fixtures import check_handler, check_routes, check_tables, opened
from seamline.answers.gaps.report import doctor

PRISMA = """
--- schema.prisma
model Map {
  id Int @id
}
model Key {
  id Int @id
}
--- db.ts
import { PrismaClient } from "@prisma/client"
export const db = new PrismaClient()
export async function keyed(req, res, next) { await db.key.findFirst(); next() }
"""
OVERNIGHT = """
--- maps.ts
import { Controller, Get, Middleware } from "@overnightjs/core"
import { db, keyed } from "./db"
@Controller("maps")
export class Maps {
  @Get(":id")
  @Middleware([keyed])
  one(req, res) { return db.map.findFirst() }
}
--- main.ts
import { Server } from "@overnightjs/core"
import { Maps } from "./maps"
const server = new (class extends Server {
  constructor() {
    super()
    this.addControllers([new Maps()])
  }
})()
--- page.ts
fetch("$0/maps/7")
"""


def test_a_controllers_middleware_counts_as_a_dependency():
    answer = check_tables(PRISMA + OVERNIGHT, {"Map": "read", "Key": "read"})
    assert {table.name: table.injected for table in answer.tables} == {"Map": False, "Key": True}


def test_a_list_that_cannot_be_read_is_taken_for_every_controller():
    check_routes(PRISMA + OVERNIGHT.replace("[new Maps()]", "globalThis.found"), ["GET /maps/{id} one"])


def test_a_function_of_the_project_may_return_the_decorator():
    check_routes(
        """
        --- main.ts
        import { createKoaServer, Get, JsonController } from "routing-controllers"
        const Versioned = (path: string) => Get(`/v2${path}`)
        @JsonController("/maps")
        class Maps {
          @Versioned("/:id")
          one() {}
        }
        createKoaServer({})
        """,
        ["GET /maps/v2/{id} one"],
    )


def test_tsoas_generated_routes_lead_to_the_controller():
    check_handler(
        """
        --- maps.ts
        import { Get, Route } from "tsoa"
        @Route("maps")
        export class Maps {
          @Get("{id}")
          one(id: string) {} // <- target
        }
        --- routes.ts
        import { fetchMiddlewares } from "@tsoa/runtime"
        import type { RequestHandler, Router } from "express"
        import { Maps } from "./maps"
        export function RegisterRoutes(app: Router) {
          app.get("/maps/:id",
            ...(fetchMiddlewares<RequestHandler>(Maps)),
            ...(fetchMiddlewares<RequestHandler>(Maps.prototype.one)),
            async function Maps_one(request, response, next) {})
        }
        --- main.ts
        import express from "express"
        import { RegisterRoutes } from "./routes"
        const app = express()
        RegisterRoutes(app)
        --- page.ts
        fetch("$0/maps/7")
        """,
        "exact",
    )


@pytest.mark.parametrize(
    ("mounted", "status"),
    [("...Object.values(all)", "exact"), ("`${__dirname}/rest/**/*.ts`", "exact"), ("x", "strong")],
)
def test_tsed_mounts_a_module_or_a_glob_and_otherwise_keeps_the_ending(mounted, status):
    check_handler(
        f"""
        --- rest/maps.ts
        import {{ Controller, Get }} from "@tsed/common"
        @Controller("/maps")
        export class Maps {{
          @Get("/:id")
          one() {{}} // <- target
        }}
        --- server.ts
        import {{ Configuration }} from "@tsed/di"
        import * as all from "./rest/maps"
        @Configuration({{ mount: {{ "/rest": [{mounted}] }} }})
        export class Server {{}}
        --- page.ts
        fetch("$0/rest/maps/7")
        """,
        status,
    )


UNMODELLED = {
    "@acme/web": """
--- maps.ts
import { Controller, Get } from "@acme/web"
@Controller("maps")
export class Maps {
  @Get(":id")
  one() {}
}
""",
    "acme_web": """
--- maps.py
from acme_web import api_controller, route
@api_controller("/maps")
class Maps:
    @route.get("/{id}")
    def one(self, id): return id
""",
    "com.acme.web": """
--- Maps.java
import com.acme.web.Get;
public class Maps {
  @Get("/maps/{id}")
  public String one(String id) { return id; }
}
""",
}


@pytest.mark.parametrize("package", UNMODELLED)
def test_the_controllers_of_a_package_with_no_model_are_named(package):
    with opened(UNMODELLED[package] + '--- page.ts\nfetch("$0/api/maps/7")\n') as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, answer.targets) == ("unsupported", ())
        assert f"`{package}`" in answer.reason
        assert any(f"`{package}`" in gap.message for gap in doctor(fixture.workspace.analysis).gaps)


def test_a_path_that_no_such_controller_could_serve_has_no_match():
    check_handler(UNMODELLED["@acme/web"] + '--- page.ts\nfetch("$0/api/pins/7")\n', "no-match")


def test_a_declared_client_or_a_modelled_server_is_no_loss():
    code = """
        --- Maps.java
        import retrofit2.http.GET;
        public interface Maps {
          @GET("/maps/{id}")
          String one(String id);
        }
        --- pins.ts
        import { Controller, Get } from "@nestjs/common"
        @Controller("pins")
        export class Pins {
          @Get(":id")
          one() {}
        }
    """
    with opened(code) as fixture:
        assert not [gap for gap in doctor(fixture.workspace.analysis).gaps if gap.code == "unread-routes"]


OWN_DECORATORS = """
--- package.json
{"dependencies": {"%s": "4"}}
--- decorators.ts
export const Served = (base) => (cls) => { Reflect.defineMetadata("base", base, cls) }
const verb = (method) => (path) => (target, name) => { note(target, { method, path, name }) }
export const Reads = verb("get")
export const Adds = (path) => (target, name) => { note(target, { method: "POST", path, name }) }
export const Needs = (right) => (target, name) => { note(target, { right }) }
--- maps.ts
import { Adds, Needs, Reads, Served } from "./decorators"
@Served("maps")
export class Maps {
  @Reads("/:id") one(req) {}
  @Needs("delete") @Adds("/") add(req) {}
}
"""


def test_a_project_s_own_decorators_give_the_endings_of_routes():
    with opened(OWN_DECORATORS % "express") as fixture:
        rows = fixture.workspace.routes().routes
        assert {(row.method, row.path.rpartition("/maps")[2], row.name) for row in rows} == {
            ("GET", "/{id}", "one"),
            ("POST", "", "add"),
        }


def test_where_no_server_is_installed_such_decorators_make_no_route():
    check_routes(OWN_DECORATORS % "react", [])
