"""Which action a route leads to is in the differential suite."""

import pytest

from fixtures import check_handler, check_models, check_routes, check_tables, opened

SHOP = """
--- server/package.json
{"dependencies": {"sails": "1"}}
--- server/config/routes.js
module.exports.routes = { "POST /api/books": "books/create", "GET /api/books": "books/list", "GET /": { view: "home" } }
--- server/config/policies.js
module.exports.policies = { "*": "signed-in", "books/list": true }
--- server/api/policies/signed-in.js
module.exports = function signedIn(req, res, next) {
  if (!req.session.userId) return res.status(401).end()
  next()
}
--- server/api/models/Book.js
module.exports = {
  tableName: "books",
  attributes: { shelf: { model: "shelf" }, tags: { collection: "shelf" } },
  newest: () => Book.find().sort("id"),
}
--- server/api/models/Shelf.js
module.exports = { attributes: {} }
--- server/api/services/Stock.js
module.exports = { purge: () => Shelf.destroy({}) }
--- server/api/helpers/books/add-one.js
module.exports = { inputs: { title: {} }, async fn(inputs) { await Book.create(inputs).fetch() } }
--- server/api/controllers/books/list.js
module.exports = function list(req, res) {}
--- server/api/controllers/books/create.js
module.exports = { async fn(inputs) { await BODY } } // <- target
"""
SENDS = '--- web/a.js\nfetch("/api/bo$0oks", { method: "POST" })\n'


@pytest.mark.parametrize(
    ("body", "expected", "doubts"),
    [
        ("sails.helpers.books.addOne(inputs.title)", {"books": "write"}, 0),
        ("sails.helpers.books.addOne.with({ title: 1 })", {"books": "write"}, 0),
        ('Book.newest().populate("shelf")', {"books": "read", "shelf": "read"}, 0),
        ('Book.findOne(1).populate("tags")', {"books": "read", "shelf": "read"}, 1),
        ("Stock.purge()", {"shelf": "write"}, 0),
        ("sails.models.shelf.findOrCreate({}, {})", {"shelf": "read-write"}, 0),
        ('sails.getDatastore().transaction(() => sails.sendNativeQuery("delete from books"))', {"books": "write"}, 0),
        ("Book.added.byHook()", {}, 1),
    ],
)
def test_tables_through_the_globals(body, expected, doubts):
    assert len(check_tables(SHOP.replace("BODY", body) + SENDS, expected).caveats) == doubts


def test_models_go_by_their_files():
    check_models(SHOP, {"Book": "books", "Shelf": "shelf"})


def test_the_most_specific_policy_guards_an_action():
    with opened(SHOP) as fixture:
        rows = fixture.workspace.routes(with_guards=True).routes
        assert {row.name: [guard.name for guard in row.guards] for row in rows if "books" in row.path} == {
            "books/create": ["signedIn"],
            "list": [],
        }


@pytest.mark.parametrize(
    ("settings", "doubts"), [("", 1), ('--- server/.sailsrc\n{"hooks": {"blueprints": false}}', 0)]
)
def test_blueprints_are_named_unless_they_are_off(settings, doubts):
    with opened(SHOP + settings) as fixture:
        assert sum("blueprints" in caveat for caveat in fixture.workspace.routes().caveats) == doubts


@pytest.mark.parametrize(
    "sending",
    [
        'io.socket.post("/api/bo$0oks")',
        'io.sails.connect().request({ method: "post", url: "/api/bo$0oks" })',
        'const { socket } = io\nsocket.post = (url) => socket.request({ method: "POST", url: "/api" + url })\n'
        'export const add = () => socket.post("/bo$0oks")',
    ],
)
def test_the_socket_reaches_the_ordinary_routes(sending):
    check_handler(f'{SHOP}--- web/a.js\nconst io = require("sails.io.js")(require("socket.io-client"))\n{sending}')


def test_the_same_folders_mean_nothing_without_the_package():
    check_routes(SHOP.replace('"sails": "1"', ""), [])
    check_models(SHOP.replace('"sails": "1"', ""), {})
