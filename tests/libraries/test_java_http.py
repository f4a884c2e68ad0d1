"""Java's `HttpClient`, OkHttp and Apache HttpClient."""

import pytest

from tests.libraries.client_fixtures import check_request

JDK, OK = "java.net.http.HttpRequest", "okhttp3.Request"
URL = '"http://localhost:8080$0/books"'


def source(imported, body):
    return f"""
    --- Shelf.java
    import java.net.URI;
    import {imported};
    class Shelf {{ void sync(boolean all) {{ {body} }} }}
    """


@pytest.mark.parametrize(
    ("imported", "body", "method"),
    [
        (JDK, f"HttpRequest.newBuilder(URI.create({URL})).build();", "GET"),
        (JDK, f'HttpRequest.newBuilder().uri(URI.create({URL})).header("a", "b").POST(none).build();', "POST"),
        (
            JDK,
            f'var made = HttpRequest.newBuilder(URI.create({URL})); made.method("PATCH", none); made.build();',
            "PATCH",
        ),
        (JDK, f"var made = HttpRequest.newBuilder(URI.create({URL})); made.copy().DELETE(); made.build();", "GET"),
        (OK, f"new Request.Builder().url({URL}).build();", "GET"),
        (OK, f'new Request.Builder().put(body).addHeader("a", "b").url({URL}).build();', "PUT"),
        ("org.apache.http.client.methods.HttpPost", f"client.execute(new HttpPost({URL}));", "POST"),
        ("org.apache.hc.client5.http.classic.methods.*", f"client.execute(new HttpDelete({URL}));", "DELETE"),
    ],
)
def test_the_method_and_url(imported, body, method):
    check_request(source(imported, body), f"{method} //localhost:8080/books")


def test_a_namesake_sends_nothing():
    check_request(source("org.shelf.Request", f"new Request.Builder().url({URL}).build();"), None)
