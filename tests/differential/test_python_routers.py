"""Generated route tables and URLs go through our matcher and the real routers, which must choose the same handler."""

import random

import pytest
from starlette.routing import Match, Route, Router
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, RequestRedirect, Rule

from fixtures import opened
from seamline.workspace import Position

SEEDS = range(40)
METHODS = ("GET", "POST")
WORDS = ("books", "new", "7")
VALUES = (*WORDS, "42", "1.5", "ab", "a.json", "v7", "123e4567-e89b-42d3-a456-426614174000")
STARLETTE_PARTS = ("{N}", "{N}", "{N:int}", "{N:float}", "{N:uuid}", "{N}.json", "v{N:int}", "{N:path}")
WERKZEUG_PARTS = (
    *("<N>", "<N>", "<int:N>", "<float:N>", "<uuid:N>", "<N>.json", "v<int:N>", "<path:N>"),
    *("<any(new, ab):N>", "<string(length=2):N>"),
)


def generate_routes(rng, parts):
    """Each begins with a static segment: we accept no match that has none in common."""
    routes = []
    for number in range(14):
        segments = [rng.choice(("a", "b"))]
        while len(segments) < 4 and rng.random() < 0.65 and "path" not in segments[-1]:
            segments.append(rng.choice(parts if rng.random() < 0.6 else WORDS).replace("N", f"p{len(segments)}"))
        path = "/" + "/".join(segments) + "/" * (rng.random() < 0.25)
        routes.append((f"handler_{number}", path, rng.sample(METHODS, rng.randint(1, 2))))
    return routes


def generate_requests(rng):
    def path():
        segments = [rng.choice(("a", "b")), *rng.choices(VALUES, k=rng.choice((0, 1, 1, 1, 2, 2, 3)))]
        return "/" + "/".join(segments) + "/" * (rng.random() < 0.25)

    return sorted({(rng.choice(METHODS), path()) for _ in range(80)})


def our_choices(server, requests):
    calls = [f'fetch("{path}", {{ method: "{method}" }})' for method, path in requests]
    with opened("\n".join(["--- server.py", *server, "--- page.js", *calls, ""])) as fixture:
        page = (fixture.root / "page.js").as_posix()
        answers = [fixture.workspace.handler(Position(page, line, 8)) for line in range(len(requests))]
    return {request: [one.name for one in answer.targets] for request, answer in zip(requests, answers, strict=True)}


def starlette_choice(router, scope, *, redirects=True):
    """As `Router.app` goes through its routes, with the redirect followed."""
    matches = [(route, route.matches(scope)[0]) for route in router.routes]
    for route, match in matches:
        if match is Match.FULL:
            return [route.name]
    if not redirects or any(match is Match.PARTIAL for _, match in matches):
        return []
    path = scope["path"].rstrip("/") if scope["path"].endswith("/") else scope["path"] + "/"
    return starlette_choice(router, scope | {"path": path}, redirects=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_starlette_chooses_the_same_handler(seed):
    rng = random.Random(seed)
    routes, requests = generate_routes(rng, STARLETTE_PARTS), generate_requests(rng)
    server = ["from starlette.applications import Starlette", "from starlette.routing import Route"]
    server += [f"def {name}(request): ..." for name, _, _ in routes]
    server += ["app = Starlette(routes=[", *(f"Route({p!r}, {name}, methods={m})," for name, p, m in routes), "])"]
    router = Router([Route(path, lambda: None, methods=methods, name=name) for name, path, methods in routes])
    real = {one: starlette_choice(router, {"type": "http", "method": one[0], "path": one[1]}) for one in requests}
    assert any(real.values())
    assert our_choices(server, requests) == real, routes


def werkzeug_choice(adapter, method, path):
    try:
        return [adapter.match(path, method)[0]]
    except RequestRedirect as redirect:
        return werkzeug_choice(adapter, method, redirect.new_url.removeprefix("http://localhost"))
    except HTTPException:
        return []


@pytest.mark.parametrize("seed", SEEDS)
def test_werkzeug_chooses_the_same_handler(seed):
    rng = random.Random(seed)
    routes, requests = generate_routes(rng, WERKZEUG_PARTS), generate_requests(rng)
    strict = {name: rng.random() < 0.8 for name, _, _ in routes}
    server = ["from flask import Flask", "app = Flask(__name__)"]
    for name, path, methods in routes:
        server += [f"@app.route({path!r}, methods={methods}, strict_slashes={strict[name]})", f"def {name}(): ..."]
    rules = [Rule(path, endpoint=name, methods=methods, strict_slashes=strict[name]) for name, path, methods in routes]
    adapter = Map(rules).bind("localhost")
    real = {request: werkzeug_choice(adapter, *request) for request in requests}
    assert any(real.values())
    assert our_choices(server, requests) == real, routes
