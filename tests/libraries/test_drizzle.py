"""What the differential suite cannot hold: version 1's relations, and the list of models."""

from tests.fixtures import check_models, check_tables

SHOP = """
--- schema.ts
import { integer, pgTable, serial, text } from "drizzle-orm/pg-core";
export const shelf = pgTable("shelves", { id: serial().primaryKey(), name: text() });
export const book = pgTable("books", { id: serial().primaryKey(), shelfId: integer("shelf_id") });
export const tag = pgTable("tags", { id: serial().primaryKey() });
export const label = pgTable(
  "book_tags", { bookId: integer("book_id"), tagId: integer("tag_id") });
--- relations.ts
import { defineRelations } from "drizzle-orm";
import * as schema from "./schema";
export const relations = defineRelations(schema, (r) => ({
  shelf: { stock: r.many.book() },
  book: {
    home: r.one.shelf({ from: r.book.shelfId, to: r.shelf.id }),
    tags: r.many.tag({ from: r.book.id.through(r.label.bookId), to: r.tag.id.through(r.label.tagId) }),
  },
}));
--- main.ts
import { drizzle } from "drizzle-orm/node-postgres";
import { Pool } from "pg";
import { relations } from "./relations";
const db = drizzle({ client: new Pool(), relations });
"""


def test_models_are_the_exported_tables():
    check_models(SHOP, {"shelf": "shelves", "book": "books", "tag": "tags", "label": "book_tags"})


def test_relations_by_key_reach_through_a_link_table():
    query = "function $0list() { db.query.shelf.findMany({ with: { stock: { with: { tags: true } } } }) }"
    answer = check_tables(SHOP + query, dict.fromkeys(("shelves", "books", "tags", "book_tags"), "read"))
    assert [(table.name, table.implicit) for table in answer.tables][-1] == ("book_tags", True)


def test_a_condition_on_a_relation_joins_it():
    query = "function $0list() { db.query.book.findFirst({ where: { id: 1, home: { name: 'a' } } }) }"
    check_tables(SHOP + query, {"books": "read", "shelves": "read"})


def test_a_call_on_an_unknown_connection_is_less_sure():
    answer = check_tables(SHOP + "function $0list(ctx) { ctx.db.query.tag.findMany() }", {"tags": "read"})
    assert answer.tables[0].path[0].evidence_class == "unknown-receiver"


def test_an_unknown_table_is_a_caveat():
    (caveat,) = check_tables(SHOP + "function $0list(table) { db.select().from(table) }", {}).caveats
    assert "the table of `from` is not known" in caveat


def test_a_module_that_was_not_found_is_named_and_a_built_in_is_not():
    source = 'import store from "#store"\nfunction $0list() { Date.now(); store.books.all() }'
    (caveat,) = check_tables(SHOP + source, {}).caveats
    assert "`store.books.all` could not be followed" in caveat


def test_a_prepared_statement_counts_where_it_is_run():
    store = """
import { book, tag } from "./schema";
const prepare = () => ({
  stocked: db.query.shelf.findFirst({ with: { stock: true } }).prepare(),
  clear: db.delete(tag).prepare(),
});
class Store {
  statements: ReturnType<typeof prepare>;
  constructor() { this.statements = prepare() }
  $0list() { return this.statements.stocked.execute() }
}"""
    check_tables(SHOP + store, {"shelves": "read", "books": "read"})
