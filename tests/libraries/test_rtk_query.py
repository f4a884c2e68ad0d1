import pytest

from seamline.boundaries.http.clients import all_sites
from tests.fixtures import opened
from tests.libraries.client_fixtures import check_request

API = """
--- api.ts
import { createApi, fetchBaseQuery, retry } from "@reduxjs/toolkit/query/react"
const plain = fetchBaseQuery({ baseUrl: "/v1/" })
const withLogin = async (args, api, extra) => await plain(args, api, extra)
export const api = createApi({ baseQuery: retry(withLogin), endpoints: () => ({}) })
--- books.ts
import { api } from "./api"
export const books = api.enhanceEndpoints({ addTagTypes: ["Book"] }).injectEndpoints({
  endpoints: (build) => ({
    getBook: build.query({ query: (id) => `books/${id}`, providesTags: ["books/one"] }),
    addBook: build.mutation({ query(body) { return { url: "/books", method: "POST", body } } }),
    count: build.query({ queryFn: (_, api, extra, send) => send("count") }),
  }),
})
export const { useGetBookQuery, useAddBookMutation, useLazyCountQuery } = books
"""


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("`books/${id}`", "GET /v1/books/{…}"),
        ('"/books"', "POST /v1/books"),
        ('"count"', "GET /v1/count"),
        ('"books/one"', None),
    ],
)
def test_definitions(written, expected):
    check_request(API.replace(written, f"{written[0]}$0{written[1:]}"), expected)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("$0useGetBookQuery(7)", "GET /v1/books/7"),
        ("const [add] = useAddBookMutation(); $0add({})", "POST /v1/books"),
        ("const [count] = $0useLazyCountQuery()", "GET /v1/count"),
        ("dispatch(books.endpoints.getBook.$0initiate(7))", "GET /v1/books/7"),
        ("const prefetch = books.usePrefetch('getBook'); $0prefetch(7)", "GET /v1/books/7"),
        ("books.endpoints.getBook.$0useQuerySubscription(7)", "GET /v1/books/7"),
        ("books.util.$0invalidateTags(['Book'])", None),
    ],
)
def test_hooks(code, expected):
    imports = """import { books, useGetBookQuery, useAddBookMutation, useLazyCountQuery } from "./books" """
    check_request(f"{API}--- page.ts\n{imports}\nfunction Page() {{ {code} }}", expected)


@pytest.mark.parametrize(
    ("hook", "expected"), [("useShelfInfiniteQuery", "POST /books/new"), ("useSearchQuery", "POST /books")]
)
def test_pages_bare_queries_and_a_default_method(hook, expected):
    check_request(
        f"""
        --- api.ts
        import {{ createApi, fetchBaseQuery }} from "@reduxjs/toolkit/query/react"
        const api = createApi({{
          baseQuery: fetchBaseQuery({{ baseUrl: "/books", method: "POST" }}),
          endpoints: (build) => ({{
            shelf: build.infiniteQuery({{ query: ({{ queryArg, pageParam }}) => `${{queryArg}}?page=${{pageParam}}` }}),
            search: build.query({{ query: (word) => `?q=${{word}}` }}),
          }}),
        }})
        function Page() {{ api.$0{hook}("new") }}
        """,
        expected,
    )


def test_a_thunk_sends_and_its_type_does_not():
    thunk = """
        --- thunks.ts
        import { createAsyncThunk } from "@reduxjs/toolkit"
        const create = createAsyncThunk.withTypes()
        export const load = create("books/load", (id) => fetch("/books/" + id))
        export const open = (dispatch) => dispatch(load(7))
    """
    check_request(thunk.replace("load(7)", "$0load(7)"), "GET /books/7")
    check_request(thunk.replace("books/load", "$0books/load"), None)


def test_a_handler_is_referred_to_by_the_url_in_the_definition():
    with opened(API) as fixture:
        analysis = fixture.workspace.analysis
        places = [analysis.place(site.at) for site in all_sites(analysis)]
        written = [analysis.files.lines(at.file).line(at.line)[at.column : at.end_column] for at in places]
    assert written == ["`books/${id}`", '"/books"', '"count"']
