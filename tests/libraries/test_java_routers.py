import re

import pytest

from fixtures import check_handler, check_routes, check_tables

POTS = """
--- src/main/java/shop/Pots.java
package shop;
import java.sql.Connection;
public class Pots {
    Connection connection;
    public void list(Object context) { connection.prepareStatement("select * from pots"); }
    public static void show(Object context) {}
    public void getAll(Object context) {}
    public void getOne(Object context, String id) {}
    public void create(Object context) {}
    public void update(Object context, String id) {}
    public void delete(Object context, String id) {}
}
"""
CLIENT = '--- web/a.ts\nexport const load = () => fetch("/api/po$0ts")\n'


def main(imports, body, members=""):
    lines = "".join(f"import {one};\n" for one in imports)
    return f"""{POTS}--- src/main/java/shop/Main.java
package shop;
{lines}public class Main {{
    public static void main(String[] args) {{
        Pots pots = new Pots();
        {body}
    }}
    {members}
}}
"""


JAVALIN = ["io.javalin.Javalin", "static io.javalin.apibuilder.ApiBuilder.*"]
VERTX = ["io.vertx.ext.web.Router", "io.vertx.ext.web.handler.BodyHandler", "io.vertx.core.http.HttpMethod"]
SERVERS = {
    "Javalin's own methods": main(
        JAVALIN, 'Javalin.create().start(80).get("/api/pots", pots::list).delete("/api/pots/{id}", Pots::show);'
    ),
    "Javalin's context path": main(
        JAVALIN,
        'var app = Javalin.create(config -> { config.router.contextPath = "/api"; }); add(app, pots);',
        'static void add(Javalin app, Pots pots) { app.get("pots", pots::list); app.delete("/pots/:id", Pots::show); }',
    ),
    "Javalin's groups": main(
        JAVALIN,
        'Javalin.create().routes(() -> path("api", () -> add(pots)));',
        'static void add(Pots pots) { path("pots", () -> { get(pots::list); delete("{id}", Pots::show); }); }',
    ),
    "Javalin 7's configuration": main(
        JAVALIN,
        """Javalin.create(config -> {
            config.routes.get("/api/pots", pots::list);
            config.routes.apiBuilder(() -> delete("/api/pots/{id}", Pots::show));
        });""",
    ),
    "Spark's groups": main(
        ["static spark.Spark.*"],
        'path("/api", () -> add(pots));',
        'static void add(Pots pots) { get("/pots", "text/html", pots::list); delete("/pots/:id", Pots::show); }',
    ),
    "Spark's service": main(
        ["spark.Service"],
        """Service http = Service.ignite().port(80);
        http.path("/api/pots", () -> { http.get("", pots::list); http.delete("/:id", Pots::show); });""",
    ),
    "Vert.x": main(
        VERTX,
        """Router root = Router.router(null), api = Router.router(null);
        root.route().handler(BodyHandler.create());
        root.route("/api/*").handler(context -> context.next());
        api.get("/pots").produces("text/html").handler(Pots::show).handler(pots::list);
        api.route(HttpMethod.DELETE, "/pots/:id").blockingHandler(Pots::show);
        root.route("/api/*").subRouter(api);""",
    ),
}


@pytest.mark.parametrize("name", SERVERS)
def test_routes_are_listed_once_and_lead_to_their_tables(name):
    check_routes(SERVERS[name], ["GET /api/pots list", "DELETE /api/pots/{id} show"])
    check_tables(SERVERS[name] + CLIENT, {"pots": "read"})


@pytest.mark.parametrize("name", SERVERS)
def test_a_namesake_from_another_package_serves_nothing(name):
    check_routes(re.sub(r"(import (static )?)(io|spark)", r"\1other.\3", SERVERS[name]), [])


def test_javalin_s_crud_has_five_routes():
    routes = ["GET /pots getAll", "POST /pots create", "GET /pots/{id} getOne"]
    routes += ["PATCH /pots/{id} update", "DELETE /pots/{id} delete"]
    check_routes(main(JAVALIN, 'Javalin.create(c -> c.router.apiBuilder(() -> crud("pots/{id}", pots)));'), routes)


def test_the_first_route_that_fits_takes_a_request():
    body = 'get("/api/:kind", (request, response) -> ""); // <- target\nget("/api/pots", pots::list);'
    check_handler(main(["static spark.Spark.get"], body) + CLIENT, "exact")
