import pytest

from tests.libraries.client_fixtures import check_request


@pytest.mark.parametrize(
    ("version", "code", "expected"),
    [
        ("^2.2.0", """useSWR(["$0/books", token], ([url, token]) => fetch(url))""", "GET /books"),
        ("^1.3.0", """useSWR(["$0/books", "PUT"], (url, method) => fetch(url, { method }))""", "PUT /books"),
        ("^2.2.0", """useSWR({ url: "$0/books" }, ({ url }) => fetch(url))""", "GET /books"),
        ("^2.2.0", """useSWR(() => token && "$0/books", get)""", "GET /books"),
        ("^2.2.0", """useSWRInfinite((page) => `$0/books?page=${page}`, get)""", "GET /books"),
        ("^2.2.0", """useSWRMutation("$0/books", (url, { arg }) => fetch(url, { method: "POST" }))""", "POST /books"),
        ("^2.2.0", """preload("$0/books", get)""", "GET /books"),
        ("^2.2.0", """mutate("$0/books")""", None),
    ],
)
def test_swr(version, code, expected):
    check_request(
        f"""
        --- package.json
        {{"dependencies": {{"swr": "{version}"}}}}
        --- page.ts
        import useSWR, {{ mutate, preload }} from "swr"
        import useSWRInfinite from "swr/infinite"
        import useSWRMutation from "swr/mutation"
        const get = (url) => fetch(url)
        function Page(token) {{ {code} }}
        """,
        expected,
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("""useQuery(["$0/books"], byKey, { retry: 0 })""", "GET /books"),
        ("""useQueries({ queries: [{ queryKey: ["$0/books"], queryFn: byKey }] })""", "GET /books"),
        ("""useQueries([{ queryKey: ["$0/books"], queryFn: byKey }])""", "GET /books"),
        (
            """useQueries({ queries: ids.map((id) => ({ queryFn: () => fetch(`$0/books/${id}`) })) })""",
            "GET /books/{…}",
        ),
        ("""useQueryClient().prefetchInfiniteQuery({ queryKey: ["$0/books"], queryFn: byKey })""", "GET /books"),
        ("""useQueryClient().invalidateQueries({ queryKey: ["$0/books"] })""", None),
    ],
)
def test_tanstack_query(code, expected):
    check_request(
        f"""
        --- page.ts
        import {{ useQueries, useQuery, useQueryClient }} from "@tanstack/react-query"
        const byKey = ({{ queryKey }}) => fetch(queryKey[0])
        function Page(ids) {{ {code} }}
        """,
        expected,
    )
