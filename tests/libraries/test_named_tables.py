"""Drivers and mappers that name their tables in text. Their ordinary uses are in the differential suites."""

import pytest

from fixtures import check_models, check_tables

SUPABASE = """
--- db.ts
import { createServerClient } from "@supabase/ssr"
export const connect = async () => createServerClient("", "", {})
export const people = async () => (await connect()).from("people").select()
--- work.ts
import { connect } from "./db"
export async function wo$0rk(locals, name) { const supabase = await connect(); await BODY }
"""


@pytest.mark.parametrize(
    ("body", "expected", "doubt"),
    [
        ('supabase.from("books").select("id, count()").eq("id", 1).single()', {"books": "read"}, ""),
        ('supabase.schema("shop").from("books").update({}).eq("id", 1)', {"books": "write"}, ""),
        ('supabase.from("books").select("author:people!inner(name)")', {"books": "read", "people": "read"}, ""),
        ('supabase.from("books").select("shelf_id(name)")', {"books": "read"}, "embeds `shelf_id`"),
        ('locals.supabase.from("books").delete()', {"books": "write"}, ""),
        ("supabase.from(name).select()", {}, "is not known"),
        ('supabase.rpc("restock")', {}, "its function `restock`"),
        ('supabase.storage.from("covers").update("a.png", name)', {}, ""),
    ],
)
def test_supabase_in_scripts(body, expected, doubt):
    caveats = check_tables(SUPABASE.replace("BODY", body), expected).caveats
    assert [doubt in one for one in caveats] == [True] * bool(doubt)


def test_supabase_in_python():
    source = """--- work.py
from supabase import create_client
client = create_client("", "")
def wo$0rk(): client.table("books").upsert({}).execute()
"""
    check_tables(source, {"books": "write"})


@pytest.mark.parametrize(("package", "expected"), [("mongodb", {"books": "read"}), ("firebase-admin", {})])
def test_a_collection_of_an_unknown_database_counts_only_beside_the_driver(package, expected):
    source = f"""--- db.js
require("{package}")
--- work.js
export const wo$0rk = (request) => request.app.locals.db.collection("books").count()
"""
    assert all(table.confidence < 0.9 for table in check_tables(source, expected).tables)


def test_mongoose_hands_out_the_driver_s_collections():
    source = """--- work.js
import mongoose from "mongoose"
export const wo$0rk = () => mongoose.connection.db.collection("books").deleteMany({})
"""
    check_tables(source, {"books": "write"})


def test_a_collection_known_only_by_its_type_is_a_caveat():
    source = "--- work.py\nfrom pymongo.collection import Collection\ndef wo$0rk(rows: Collection): rows.find({})"
    (caveat,) = check_tables(source, {}).caveats
    assert "is not known" in caveat


def test_documents_of_flask_s_extension_for_mongoengine():
    source = """--- extensions.py
from flask_mongoengine import MongoEngine
db = MongoEngine()
--- shop.py
from extensions import db
class BookLoan(db.Document): ...
def wo$0rk(): BookLoan.objects.get_or_404(id=1).delete()
"""
    check_models(source, {"BookLoan": "book_loan"})
    check_tables(source, {"book_loan": "read-write"})


def test_beanie_s_links_are_a_caveat():
    source = """--- shop.py
from beanie import Document
class Book(Document): ...
async def wo$0rk(): await Book.get(1, fetch_links=True)
"""
    (caveat,) = check_tables(source, {"Book": "read"}).caveats
    assert "linked documents" in caveat


def test_a_generator_of_names_leaves_tortoise_s_default_tables_unknown():
    source = """--- shop.py
from tortoise import Model, Tortoise
class Book(Model): ...
class Shelf(Model):
    class Meta:
        table = "racks"
Tortoise.init(table_name_generator=str)
"""
    check_models(source, {"Book": None, "Shelf": "racks"})


@pytest.mark.parametrize("base", ["tortoise.Model", "beanie.Document", "mongoengine.Document"])
def test_a_namesake_from_another_package_maps_nothing(base):
    package, name = base.split(".")
    check_models(f"--- shop.py\nimport {package}\nfrom paper import {name}\nclass Book({name}): ...", {})


@pytest.mark.parametrize(("depth", "is_cut_short"), [(6, False), (7, True)])
def test_a_pipeline_that_is_nested_too_deep_has_a_caveat(depth, is_cut_short):
    pipeline = '[{ $lookup: { from: "loans" } }]'
    for _ in range(depth - 1):
        pipeline = f'[{{ $lookup: {{ from: "loans", pipeline: {pipeline} }} }}]'
    text = f"""--- a.ts
import {{ MongoClient }} from "mongodb"
export function $0all() {{ return new MongoClient("").db().collection("books").aggregate({pipeline}) }}
"""
    answer = check_tables(text, {"books": "read", "loans": "read"})
    assert any("nested more than 6 deep" in one for one in answer.caveats) == is_cut_short


def test_a_carried_connection_s_method_with_no_model_is_guessed_at_once():
    source = """--- db.py
import flask
from sqlalchemy.orm import Session
def connect(): flask.g.connection = Session()
def wo$0rk():
    flask.g.connection.no_such_method()
    flask.g.connection.execute("SELECT * FROM books")
"""
    assert not [one for one in check_tables(source, {"books": "read"}).caveats if "budget" in one]
