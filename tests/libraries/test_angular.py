import pytest

from tests.fixtures import check_handler
from tests.libraries.client_fixtures import check_request

IMPORTS = """
import { Inject, Injectable, InjectionToken, NgModule, computed, inject, resource, signal } from "@angular/core"
import { HTTP_INTERCEPTORS, HttpBackend, HttpClient, HttpRequest, httpResource } from "@angular/common/http"
import { provideHttpClient, withInterceptors } from "@angular/common/http"
import { BehaviorSubject, filter, map, of, switchMap } from "rxjs"
"""


def service(members, *others):
    files = [("books.ts", f'import {{ BASE, Config }} from "./tokens"\nexport class Books {{\n{members}\n}}'), *others]
    return "".join(f"--- src/{name}\n{IMPORTS}{code}\n" for name, code in files)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("""constructor(private web: HttpClient) {} f() { this.web.get<Book>("$0/books") }""", "GET /books"),
        ("""web = inject(HttpClient); f() { this.web.request("PUT", "$0/books") }""", "PUT /books"),
        ("""f(web: HttpClient) { web.$0request(new HttpRequest("POST", "/books", {})) }""", "POST /books"),
        ("""id = signal(0); book = $0httpResource(() => `/books/${this.id()}`)""", "GET /books/{…}"),
        ("""found = httpResource(() => ({ url: "$0/search", method: "POST" }))""", "POST /search"),
        ("""r = resource({ params: () => "/books", loader: ({ params }) => $0fetch(params) })""", "GET /books"),
        ("""f(web: HttpClient) { of("/a").pipe(map(u => u + "/b"), switchMap(u => web.$0get(u))) }""", "GET /a/b"),
        ("""f(web: HttpClient, ids) { ids.pipe(switchMap(id => web.$0get("/books/" + id))) }""", "GET /books/{…}"),
        ("""id = new BehaviorSubject(""); f() { $0fetch("/books/" + this.id.value) }""", "GET /books/{…}"),
        ("""url = signal("/a"); f() { this.url.update(u => u + "/b"); $0fetch(this.url()) }""", "GET /a/b"),
        ("""constructor(private form: FormGroup) {} f() { this.form.get("$0/books") }""", None),
    ],
)
def test_requests(members, expected):
    check_request(service(members), expected)


def test_a_signal_holds_what_another_method_sets():
    members = """
        url = signal<string>(undefined)
        cover = computed(() => this.url() + "/cover")
        open(books) { books.subscribe((book) => { const path = `/books/${book.id}`; this.url.set(path) }) }
        show(web: HttpClient) { web.$0get(this.cover()) }
    """
    check_request(service(members), "GET /books/{…}/cover")


@pytest.mark.parametrize(
    ("dependency", "provider", "base"),
    [
        ("base = inject(BASE)", "", "/default"),
        ("base = inject(BASE)", """{ provide: BASE, useValue: "/v1" }""", "/v1"),
        ("constructor(@Inject(BASE) private base: string) {}", """{ provide: BASE, useValue: "/v1" }""", "/v1"),
        ("""constructor(@Inject("ROOT") private base) {}""", """{ provide: "ROOT", useFactory: () => "/v2" }""", "/v2"),
        ("base = inject(Config).base", """{ provide: Config, useValue: { base: "/v3" } }""", "/v3"),
    ],
)
def test_tokens_and_providers(dependency, provider, base):
    tokens = """
        export const BASE = new InjectionToken<string>("base", { factory: () => "/default" })
        export abstract class Config { base: string }
    """
    module = f"""import {{ BASE, Config }} from "./tokens"\n@NgModule({{ providers: [{provider}] }}) class App {{}}"""
    members = f"{dependency}\nf() {{ $0fetch(`${{this.base}}/books`) }}"
    check_request(service(members, ("tokens.ts", tokens), ("app.ts", module)), f"GET {base}/books")


INTERCEPTORS = """
export const prefix = (request, next) => next(request.clone({ url: `/v1${request.url}` }))
export const sign = (request, next) => next(request.clone({ setHeaders: { path: request.url } }))
export const cached = (r, next) => next(r.method === "GET" ? r.clone({ url: "/cache" + r.urlWithParams }) : r)
export class Prefix { intercept(request, next) { return next.handle(request.clone({ url: "/v2" + request.url })) } }
"""


@pytest.mark.parametrize(
    ("provider", "client", "expected"),
    [
        ("provideHttpClient(withInterceptors([sign, prefix]))", "inject(HttpClient)", "GET /v1/books"),
        ("{ provide: HTTP_INTERCEPTORS, useClass: Prefix, multi: true }", "inject(HttpClient)", "GET /v2/books"),
        ("provideHttpClient(withInterceptors([cached]))", "inject(HttpClient)", "GET /cache/books"),
        ("provideHttpClient()", "inject(HttpClient)", "GET /books"),
        ("provideHttpClient(withInterceptors([prefix]))", "new HttpClient(inject(HttpBackend))", "GET /books"),
    ],
)
def test_only_registered_interceptors_rewrite(provider, client, expected):
    imports = """import { Prefix, cached, prefix, sign } from "./hooks\""""
    config = f"{imports}\nexport const config = {{ providers: [{provider}] }}"
    members = f"""web = {client}; f() {{ this.web.get("$0/books") }}"""
    check_request(service(members, ("hooks.ts", INTERCEPTORS), ("config.ts", config)), expected)


def test_the_development_environment_is_the_one_read():
    check_request(
        """
        --- src/environments/environment.ts
        export const environment = { api: "https://books.example.org" }
        --- src/environments/environment.development.ts
        export const environment = { api: "/dev" }
        --- src/main.ts
        import { environment } from "./environments/environment"
        $0fetch(environment.api + "/books")
        """,
        "GET /dev/books",
    )


def test_an_id_that_is_passed_is_not_the_default_null():
    check_handler("""
        --- web/books.ts
        function url(id: number = null) { return id !== null ? `/books/${id}` : "/books" }
        export const read = (id: number) => $0fetch(url(id))
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/books")
        def shelf(): ...
        @app.get("/books/{id}")
        def read(id): ...  # <- target
    """)


def test_an_external_url_lies_under_the_base_of_the_page():
    check_request(
        """
        --- books.ts
        import { Location } from "@angular/common"
        import { HttpClient } from "@angular/common/http"
        export class Books {
          constructor(private http: HttpClient, private location: Location) {}
          all() { return this.http.get(this.location.prepareExternalUrl("$0/books")) }
        }
        """,
        "GET /books",
    )
