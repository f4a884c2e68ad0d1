from tests.fixtures import check_routes


def application(setup, imports=""):
    return f"""
        --- main.ts
        import {{ NestFactory, RouterModule }} from "@nestjs/core"
        import {{ Module, RequestMethod, VersioningType }} from "@nestjs/common"
        import {{ ConfigService }} from "@nestjs/config"
        import {{ Books }} from "./books"
        @Module({{ controllers: [Books] }})
        class Shelf {{}}
        @Module({{ imports: [Shelf, {imports}] }})
        class Root {{}}
        async function start() {{
          const app = await NestFactory.create(Root)
          {setup}
        }}"""


BOOKS = """
        --- books.ts
        import { Controller, Get, Post } from "@nestjs/common"
        @Controller("books")
        export class Books {
          @Get() list() {}
          @Post() add() {}
          helper() {}
        }
"""


def test_exclusions_go_without_the_global_prefix():
    setup = 'app.setGlobalPrefix("/api/", { exclude: [{ path: "books", method: RequestMethod.POST }] })'
    check_routes(application(setup) + BOOKS, ["GET /api/books list", "POST /books add"])


def test_a_prefix_from_a_namespace_of_the_configuration():
    check_routes(
        application('app.setGlobalPrefix(app.get(ConfigService).getOrThrow("web.prefix", { infer: true }))')
        + BOOKS
        + """        --- web.config.ts
        import { registerAs } from "@nestjs/config"
        export default registerAs("web", () => ({ prefix: process.env.PREFIX || "svc" }))
        """,
        ["GET /svc/books list", "POST /svc/books add"],
    )


def test_the_router_module_gives_a_module_a_path():
    imports = 'RouterModule.register([{ path: "staff", children: [{ path: "shelf", module: Shelf }] }])'
    check_routes(application("", imports) + BOOKS, ["GET /staff/shelf/books list", "POST /staff/shelf/books add"])


def test_versions_inheritance_and_composed_decorators():
    check_routes(
        application('app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" })')
        + """
        --- books.ts
        import { Controller, Delete, Get, Put, Version, VERSION_NEUTRAL, applyDecorators } from "@nestjs/common"
        import { Patch } from "another-framework"
        const Change = (path) => applyDecorators(Put(path))
        class Base {
          @Get(":id") one() {}
          @Delete(":id") drop() {}
        }
        @Controller({ path: "books" })
        export class Books extends Base {
          @Version(["2", VERSION_NEUTRAL]) @Get(["", "all"]) list() {}
          @Change(":id") change() {}
          @Patch(":id") other() {}
          drop() {}
        }
        """,
        [
            "GET /v1/books/{id} one",
            "PUT /v1/books/{id} change",
            *(f"GET {version}/books{path} list" for version in ("/v2", "") for path in ("", "/all")),
        ],
    )


def test_versions_by_header_leave_the_path_alone():
    setup = 'app.enableVersioning({ type: VersioningType.HEADER, defaultVersion: "1" })'
    check_routes(application(setup) + BOOKS, ["GET /books list", "POST /books add"])
