import subprocess
import sys

import pytest

from fixtures import check_handler, check_routes, check_tables, opened, write_fixture
from named import PRISMA, callers, edges, found_wrong, offered

SERVER = (
    PRISMA
    + """--- server/schema.graphql
type Query { shelves: [Shelf] loans: Int }
type Shelf { id: ID label: String books: [Book] }
type Book { id: ID }
--- server/main.ts
import { ApolloServer } from "@apollo/server"
import { startStandaloneServer } from "@apollo/server/standalone"
import { db } from "../db"
const resolvers = {
  Query: {
    shelves: (_, args, context) => context.db.shelf.findMany(), // shelves
    loans: () => 0,
  },
  Shelf: { books: (shelf, args, { db }) => db.book.findMany() },
}
startStandaloneServer(new ApolloServer({ resolvers }), { context: async () => ({ db }) })
"""
)
MARKED = SERVER.replace("// shelves", "// <- target")
ALL = "--- web/all.graphql\nquery AllShelves { shelves { id } }\n"


def test_resolvers_are_listed():
    rows = check_routes(SERVER, ["QUERY shelves shelves", "QUERY loans loans", "QUERY Shelf.books books"])
    assert {row.protocol for row in rows} == {"graphql"}


@pytest.mark.parametrize(
    "client",
    [
        "a.ts\nconst q = gql`\n  ${PARTS}\n  # é\n  query { $0shelves { ...Parts } }`",
        "a.ts\nconst q = (id) => request(url, `query { $0shelves(id: ${id}) { id } }`)",
        'a.ts\nconst q = graphql("{ mi$0ne: shelves { id } }")',
        'a.py\nQUERY = """\nquery All { $0shelves { id } }\n"""',
        "a.gql\n\ufeffquery All {\r\n  ... on Query { $0shelves { id } }\r\n}",
        'a.ts\nimport all from "./all.graphql"\nuseQuery($0all)',
        "a.ts\nconst ALL = gql`{ shelves { id } }`\nconst f = () => client.query({ query: $0ALL })",
        'a.ts\nimport { useAllShelvesLazyQuery } from "./generated"\n$0useAllShelvesLazyQuery()',
        'a.ts\nconst AllShelvesDocument = { name: { value: "AllShelves" } }\nrun($0AllShelvesDocument)',
    ],
)
def test_an_operation_reaches_its_resolver(client):
    check_handler(f"{MARKED}{ALL}--- web/{client}\n", "exact")


@pytest.mark.parametrize(
    ("client", "status"),
    [
        ("a.gql\n{ shelves { $0id } }", "not-a-request"),
        ("a.gql\n{ $0shelves @client { id } }", "not-a-request"),
        ("a.gql\n{ $0shelves { nodes pageInfo totalCount } }", "no-match"),
        ("a.gql\n{ $0shelves { id }", "unsupported"),
        ("a.gql\n{ $0viewer { login } }", "unsupported"),
        ("a.ts\nconst ALL = gql`{ shelves { id } }`\ncache.readQuery({ query: $0ALL })", "not-a-request"),
        ("a.ts\nfunction useAllShelvesQuery() {}\n$0useAllShelvesQuery()", "not-a-request"),
    ],
)
def test_what_reaches_none(client, status):
    check_handler(f"{SERVER}{ALL}--- web/{client}\n", status)


def test_only_selected_resolvers_add_tables():
    check_tables(f"{SERVER}--- web/a.gql\n{{ $0shelves {{ id }} }}", {"Shelf": "read"})
    fragment = "--- web/parts.ts\nexport const parts = gql`fragment Parts on Shelf { books { id } ...Parts }`\n"
    check_tables(f"{SERVER}{fragment}--- web/a.gql\n{{ $0shelves {{ ...Parts }} }}", {"Shelf": "read", "Book": "read"})


def test_callers_are_the_field_and_the_component_that_sends_it():
    page = '--- web/Page.tsx\nimport all from "./all.graphql"\nexport const Page = () => <p>{useQuery(all).data}</p>\n'
    fixture = SERVER.replace("    shelves:", "    $0shelves:") + ALL + page
    assert callers(fixture) == [("web/Page.tsx", 2), ("web/all.graphql", 1)]
    assert "Page http shelves" in edges(fixture, "up")


def test_a_misspelt_field_is_a_finding_and_a_strange_one_is_not():
    operations = "--- web/a.gql\n{ shelvs { id } viewer loans }\nquery B { shelves { boks { id } } }\n"
    assert found_wrong(SERVER + operations) == ["no-route shelvs", "no-route boks"]


def test_completion_follows_the_selection():
    assert offered(f"{SERVER}--- web/a.gql\n{{ s$0 }}") == ["loans", "shelves"]
    assert offered(f"{SERVER}--- web/a.gql\n{{ shelves {{ id $0 }} }}") == ["books"]


def resolver(folder, *fields, mark=""):
    methods = "".join(f"  @Query() {field}() {{}} {mark * (field == 'me')}\n" for field in fields)
    imports = 'import { Query, Resolver } from "@nestjs/graphql"'
    return f"--- api/{folder}/resolver.ts\n{imports}\n@Resolver() class Own {{\n{methods}}}\n"


def test_other_operations_choose_among_schemas():
    client = "--- web/me.gql\n{ $0me }\n"
    check_handler(resolver("staff", "me", "payroll") + resolver("public", "me") + client, "ambiguous")
    servers = resolver("staff", "me", "payroll", mark="// <- target") + resolver("public", "me")
    check_handler(servers + client + "--- web/pay.gql\n{ payroll }\n", "strong")


def test_a_shared_wrapper_is_never_the_handler():
    check_routes(
        """
        --- wrap.ts
        export const checked = (work) => (root, args, context) => work(args, context)
        export const listing = (model) => () => model.all()
        --- shelves.ts
        import { checked } from "./wrap"
        export const readShelves = checked(async () => [])
        export function readLoans() {}
        --- main.ts
        import { ApolloServer } from "@apollo/server"
        import { combineResolvers } from "graphql-resolvers"
        import { readLoans, readShelves } from "./shelves"
        import { checked, listing } from "./wrap"
        const Query = { shelves: readShelves, loans: checked(readLoans), books: listing(Book) }
        new ApolloServer({ resolvers: { Query, Mutation: { lend: combineResolvers(readLoans, () => 1) } } })
        """,
        ["QUERY shelves readShelves", "QUERY loans readLoans", "QUERY books books", "MUTATION lend lend"],
    )


def test_spring():
    check_routes(
        """
        --- src/main/java/Shelves.java
        import org.springframework.graphql.data.method.annotation.*;
        class Shelves {
          @QueryMapping List<Shelf> shelves() { return null; }
          @MutationMapping("addShelf") Shelf add(@Argument String label) { return null; }
          @SchemaMapping List<Book> books(Shelf shelf) { return null; }
          @SchemaMapping(typeName = "Book", field = "author") String writer(BookRow row) { return null; }
          @BatchMapping Map<Book, Loan> loan(List<Book> books) { return null; }
        }
        """,
        [
            *("QUERY shelves shelves", "MUTATION addShelf add", "QUERY Shelf.books books"),
            *("QUERY Book.author writer", "QUERY Book.loan loan"),
        ],
    )


def test_graphene_reads_a_model_by_itself_and_through_connections():
    check_tables(
        """
        --- shop/models.py
        from django.db import models
        class Shelf(models.Model): ...
        class Book(models.Model): ...
        --- shop/schema.py
        import graphene
        from graphene_django import DjangoConnectionField, DjangoObjectType
        from shop.models import Book, Shelf
        class ShelfNode(DjangoObjectType):
            class Meta:
                model = Shelf
            def resolve_book_count(root, info):
                return Book.objects.count()
        class Query(graphene.ObjectType):
            shelves = DjangoConnectionField(ShelfNode)
        --- web/a.graphql
        { $0shelves { edges { node { bookCount } } } }
        """,
        {"shop_shelf": "read", "shop_book": "read"},
    )


def test_a_project_without_documents_does_not_load_the_parser(tmp_path):
    write_fixture(tmp_path, '--- a.ts\nconst query = "query the type of {x}"\nfetch("/a")\n')
    asked = f"w = Workspace([{tmp_path.as_posix()!r}]); list(w.index()); w.export(); w.close()"
    program = f"import sys; from seamline.workspace import Workspace; {asked}; sys.exit('graphql' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_post_to_the_endpoint_is_a_caller_of_the_call_that_serves_it():
    fixture = """
        --- server.ts
        import express from "express"
        import { createHandler } from "graphql-http/lib/use/express"
        express().use("/graphql", $0createHandler({ schema }))
        --- web/a.ts
        fetch("/graphql", { method: "POST" })
        """
    assert callers(fixture) == [("web/a.ts", 1)]


def test_a_component_that_sends_an_operation_is_a_screen_of_the_resolvers_beneath_its_fields():
    client = """--- web/books.graphql
query Books { shelves { books { id } } }
--- web/Books.tsx
import books from "./books.graphql"
export const Books = () => <p>{useQuery(books)}</p>
--- web/Shelves.tsx
import all from "./all.graphql"
export const Shelves = () => <p>{useQuery(all)}</p>
"""
    with opened(SERVER + ALL + client) as fixture:
        screens = {route.id: route.screens for route in fixture.workspace.export().routes}
        assert screens["QUERY Shelf.books"] == ("web/Books.tsx#Books",)
