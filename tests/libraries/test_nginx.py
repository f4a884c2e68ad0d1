import pytest

from tests.fixtures import check_handler


def check(configuration, url, served):
    routes = "".join(
        f'@app.get("{path}")\ndef route{number}(): ...{"  # <- target" * (path == served)}\n'
        for number, path in enumerate(["/books", "/v2/books", "/old/books"])
    )
    check_handler(
        f'--- web/a.ts\nfetch("$0{url}")\n--- deploy/site.conf.template\n{configuration}\n'
        f"--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{routes}"
    )


@pytest.mark.parametrize(
    ("location", "served"),
    [
        ("location /gate/ { proxy_pass http://back:8000/; }", "/books"),
        ("location /gate/ { proxy_pass http://${HOST}:${PORT}/v2/; }", "/v2/books"),
        ("location /gate/ { proxy_pass http://back; }", None),
        ("location ~ ^/(gate|door)(/.*)?$ { rewrite ^/gate(/.*)$ $1 break; proxy_pass http://back; }", "/books"),
        ("location ~* ^/GATE/(?<rest>.*)$ { proxy_pass http://back/v2/$rest$is_args$args; }", "/v2/books"),
        ("location /gate/ { proxy_pass http://unix:/run/app.sock:/; }", "/books"),
        ("location /gate/ { proxy_pass https://catalog.example.org/; }", None),
        ("# location /gate/ { proxy_pass http://back/; }", None),
    ],
)
def test_what_a_location_makes_of_a_path(location, served):
    check(f"server {{\n{location}\n}}", "/gate/books", served)


@pytest.mark.parametrize(
    ("other", "served"),
    [
        ("location / { proxy_pass http://back/old/; }", "/books"),
        ("location /gate/b { proxy_pass http://back/v2/b; }", "/v2/books"),
        ("location ~ (books)$ { proxy_pass http://back/old/$1; }", "/old/books"),
        (
            "location ~ (books)$ { proxy_pass http://x/old/$1; } location ^~ /gate/b { proxy_pass http://x/b; }",
            "/books",
        ),
        ("location = /gate/books { proxy_pass http://back/v2/books; }", "/v2/books"),
    ],
)
def test_locations_take_precedence_as_in_nginx(other, served):
    check(f"http {{ server {{ location /gate/ {{ proxy_pass http://back/; }} {other} }} }}", "/gate/books", served)
