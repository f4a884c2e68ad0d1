"""Tables behind what a script knows only by its type: generics, function types, unions and casts."""

import pytest

from fixtures import check_tables

SERVICES = """--- prisma/schema.prisma
model Pot {
  id Int @id
}
model Pan {
  id Int @id
}
--- main.ts
import { PrismaClient } from "@prisma/client"
const db = new PrismaClient()
class Pots { all() { return db.pot.findMany() } }
class Pans { all() { return db.pan.findMany() } }
"""
TYPED = {
    "a parameter's bound": "function $0f<T extends Pots>(p: T) { return p.all() }",
    "an interface's argument": """
interface Context<A, B> { first: A; second: B }
function $0f(c: Context<Pans, Pots>) { return c.second.all() }""",
    "a base's argument": """
class Base<S> { protected service: S; list() { return this.service.all() } }
class Middle<T> extends Base<T> {}
class PanPage extends Middle<Pans> {}
class PotPage extends Middle<Pots> { $0f() { return this.list() } }""",
    "a method's result": """
interface Provider<S> { get(): Promise<S> }
async function $0f(p: Provider<Pots>) { return (await p.get()).all() }""",
    "a field that is a function": "function $0f(c: { get: () => Pots }) { return c.get().all() }",
    "a method's callback": """
interface Unit { run<R>(work: (service: Pots) => R): R }
function $0f(unit: Unit) { return unit.run((service) => service.all()) }""",
    "a callback in a generic alias": """
type Transactional<S> = S & { transact: <R>(work: (service: S) => R) => Promise<R> }
class Page { pans: Transactional<Pans>; pots: Transactional<Pots>; $0f() { this.pots.transact((s) => s.all()) } }""",
    "a variable's function type": """
type Handler<S> = (id: string, service: S) => unknown
const $0f: Handler<Pots> = (id, service) => service.all()""",
    "a map's values": 'function $0f(all: Map<string, Pots>) { return all.get("a").all() }',
    "a cast through never": """
let pots = mystery() as never as Pots
function $0f() { return pots.all() }""",
}


@pytest.mark.parametrize("name", TYPED)
def test_a_service_is_known_through(name):
    check_tables(SERVICES + TYPED[name], {"Pot": "read"})


def test_a_connection_that_may_be_a_transaction_is_called():
    store = """--- main.ts
import type { Knex } from "knex"
class Store { db: Knex | Knex.Transaction; $0all() { return this.db("pots").select() } }"""
    check_tables(store, {"pots": "read"})


def test_a_call_of_an_unknown_field_is_a_doubt():
    (caveat,) = check_tables(SERVICES + 'class Store { db: any; $0all() { return this.db("pots") } }', {}).caveats
    assert "`this.db` could not be followed" in caveat
