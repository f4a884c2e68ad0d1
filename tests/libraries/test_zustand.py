import pytest

from tests.libraries.client_fixtures import check_request

ACTIONS = """(set, get) => ({
  base: "/books",
  read: (id) => fetch(`${get().base}/${id}`),
  drop: (id) => fetch(`/books/${id}`, { method: "DELETE" }),
})"""


def shop(store, use):
    return f"""
--- books.ts
import {{ create }} from "zustand"
import {{ createStore }} from "zustand/vanilla"
import {{ combine, devtools, persist }} from "zustand/middleware"
import {{ immer }} from "zustand/middleware/immer"
const slice = {ACTIONS}
export const books = {store}
--- Book.tsx
import {{ useStore }} from "zustand"
import {{ useShallow }} from "zustand/react/shallow"
import {{ books }} from "./books"
export function Book() {{ {use} }}
"""


@pytest.mark.parametrize(
    "store",
    [
        f"create({ACTIONS})",
        "create<Books>()(slice)",
        """create(devtools(persist(immer(slice), { name: "books" })))""",
        "create((...given) => ({ ...slice(...given) }))",
        """create(combine({ base: "/books" }, (set, get) => ({ read: (id) => fetch(`${get().base}/${id}`) })))""",
    ],
)
def test_an_action_is_found_however_the_store_is_made(store):
    check_request(shop(store, "const read = books((state) => state.read); $0read(7)"), "GET /books/7")


@pytest.mark.parametrize(
    ("store", "use"),
    [
        ("create(slice)", "const { drop } = books(); $0drop(7)"),
        ("create(slice)", "books.getState().$0drop(7)"),
        ("create(slice)", "const { go } = books(useShallow((state) => ({ go: state.drop }))); $0go(7)"),
        ("createStore(slice)", "const drop = useStore(books, (state) => state.drop); $0drop(7)"),
    ],
)
def test_an_action_is_found_however_it_is_selected(store, use):
    check_request(shop(store, use), "DELETE /books/7")


def test_a_blank_initial_base_is_unknown_and_not_empty():
    store = """create((set, get) => ({ host: "", read: () => fetch(`${get().host}/books`) }))"""
    check_request(shop(store, "books.getState().$0read()"), "GET {…}/books")
