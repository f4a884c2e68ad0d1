"""Tables behind code that runs with no call of its name, and the caveats where that cannot be followed."""

import pytest

from fixtures import check_routes, check_tables, opened

ALCHEMY = """--- models.py
from sqlalchemy import Integer
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column
class Base(DeclarativeBase): ...
class Pot(Base):
    __tablename__ = "pots"
    id = mapped_column(Integer, primary_key=True)
class Pan(Base):
    __tablename__ = "pans"
    id = mapped_column(Integer, primary_key=True)
def read(model=Pot): return Session().query(model).all()
--- main.py
from models import *
"""
DJANGO = """--- shop/models.py
from django.db import models
class Pot(models.Model): ...
--- shop/management/commands/restock.py
from django.core.management.base import BaseCommand
from shop.models import Pot
class Command(BaseCommand):
    def handle(self, *args, **options): Pot.objects.first()
--- shop/tasks.py
from shop.models import Pot
def count(): Pot.objects.first()
--- shop/views.py
"""
SPRING = """--- src/main/java/shop/Pot.java
package shop;
import jakarta.persistence.*;
@Entity @Table(name = "pots") public class Pot { @Id Long id; }
--- src/main/java/shop/Pots.java
package shop;
public interface Pots extends org.springframework.data.jpa.repository.JpaRepository<Pot, Long> {}
--- src/main/java/shop/Shop.java
package shop;
import java.util.*;
import java.util.concurrent.*;
"""
PRISMA = """--- prisma/schema.prisma
model Pot {
  id Int @id
}
--- main.ts
import { PrismaClient } from "@prisma/client"
const db = new PrismaClient()
"""
GENERIC = "from typing import Generic, TypeVar, get_args\nT = TypeVar('T')\n"
SIGNALS = "import blinker\nfrom blinker import Namespace, signal\n"
DESCRIPTOR = """class Rows:
  def __init__(self, model): self.model = model
  def __get__(self, holder, owner=None): return read(self.model)
  def __set__(self, holder, rows): read(self.model)
class Shelf:
  pots = Rows(Pot)
  pans = Rows(Pan)
"""
ORDER = """from pydantic import BaseModel, field_validator
class Order(BaseModel):
  pot: int
  @field_validator("pot")
  @classmethod
  def exists(cls, pot): return read()
  def other(self): read(Pan)
"""

READS_POTS = {
    "an item": "class Shelf:\n  def __getitem__(self, key): return read()\ndef $0run(key): return Shelf()[key]",
    "an assigned item": "class Shelf:\n  def __setitem__(self, k, v): read()\ndef $0run(shelf: Shelf): shelf[1] = 2",
    "a loop": "class Shelf:\n  def __iter__(self): return iter(read())\ndef $0run(): return [one for one in Shelf()]",
    "a test for an item": "class Shelf:\n  def __contains__(self, k): return read()\ndef $0run(k): return k in Shelf()",
    "a block's end": "class Audit:\n  def __exit__(self, *error): read()\ndef $0run():\n  with Audit(): pass",
    "a block's start": "class Audit:\n  def __enter__(self): read()\ndef $0run():\n  with Audit(): pass",
    "a setter": "class Shelf:\n  @property\n  def size(self): read(Pan)\n  @size.setter\n  def size(self, n): read()\n"
    "def $0run(shelf: Shelf): shelf.size = 2",
    "a length": "class Shelf:\n  def __len__(self): return len(read())\ndef $0run(shelf: Shelf): return len(shelf)",
    "a descriptor": f"{DESCRIPTOR}def $0run(shelf: Shelf): return shelf.pots",
    "a descriptor on its class": f"{DESCRIPTOR}def $0run(): return Shelf.pots",
    "an assigned descriptor": f"{DESCRIPTOR}def $0run(shelf: Shelf): shelf.pots = []",
    "a field's validator": f"{ORDER}def $0run(n): return Order(pot=n)",
    "a base's validator": f"{ORDER}class Rush(Order): ...\ndef $0run(raw): return Rush.model_validate(raw)",
    "a model's validator": "import pydantic\nclass Order(pydantic.BaseModel):\n"
    "  @pydantic.model_validator(mode='after')\n  def check(self): self.stock()\n  def stock(self): read()\n"
    "def $0run(raw): return Order.model_validate_json(raw)",
    "a model's last step": "import pydantic\nclass Order(pydantic.BaseModel):\n"
    "  def model_post_init(self, context): read()\ndef $0run(): return Order()",
    "a partial function": "from functools import partial\ndef $0run(pool): pool.submit(partial(read, Pot))",
    "a callable object": "class Job:\n  def __call__(self): read()\ndef $0run(pool): pool.submit(Job())",
    "a thread": "import threading\nclass Job(threading.Thread):\n  def run(self): read()\ndef $0go(): Job().start()",
    "a context's session": "from contextvars import ContextVar\ncurrent: ContextVar[Session] = ContextVar('db')\n"
    "def $0run(): current.get().execute('select * from pots')",
    "a method by its prefix": "class Export:\n  def as_csv(self): read()\n  def other(self): read(Pan)\n"
    "  def $0run(self, kind): getattr(self, f'as_{kind}')()",
    "a generic base's argument": f"{GENERIC}class Store(Generic[T]):\n"
    "  def all(self): return read(self.__orig_bases__[0].__args__[0])\n"
    "class Pots(Store[Pot]): ...\nclass Pans(Store[Pan]): ...\ndef $0run(): Pots().all()",
    "a model that a base gives its subclass": f"{GENERIC}class Store(Generic[T]):\n  model = None\n"
    "  def __init_subclass__(cls): cls.model = get_args(cls.__orig_bases__[0])[0]\n"
    "  @classmethod\n  def all(cls): return read(cls.model)\n"
    "class Pots(Store[Pot]): ...\nclass Pans(Store[Pan]): ...\ndef $0run(): Pots.all()",
    "an actor": "import dramatiq\n@dramatiq.actor\ndef job(): read()\ndef $0run(): job.send()",
    "a named signal": f"{SIGNALS}@signal('sold').connect\ndef on_sold(sender): read()\n"
    "@signal('lost').connect\ndef on_lost(sender): read(Pan)\ndef $0run(): signal('sold').send()",
    "a namespace's signal": f"{SIGNALS}sold = Namespace().signal('sold')\ndef own(sender): read()\nsold.connect(own)\n"
    "@signal('sold').connect\ndef other(sender): read(Pan)\ndef $0run(): sold.send()",
    "a signal's sender": f"{SIGNALS}sold = blinker.Signal()\n@sold.connect_via(Pot)\ndef own(sender): read()\n"
    "@sold.connect_via(Pan)\ndef other(sender): read(Pan)\ndef $0run(): sold.send(Pot)",
}
READS_POTS_IN_JAVA = {
    "a task": "class Job implements Callable<Object> { Pots pots; public Object call() { return pots.findAll(); } }\n"
    "class Shop { ExecutorService pool; void $0run() { pool.submit(new Job()); } }",
    "a thread": "class Job extends Thread { Pots pots; public void run() { pots.findAll(); } }\n"
    "class Shop { void $0go() { new Job().start(); } }",
    "a listener": "class Rows implements com.sheets.Listener { Pots pots; void clear() { pots.deleteAll(); }"
    " @Override public void row() { pots.findAll(); } }\n"
    "class Shop { void $0run() { com.sheets.Reader.read(new Rows()); } }",
    "a loop": "class All implements Iterable<Pot> { Pots pots; public Iterator<Pot> iterator() {"
    " return pots.findAll().iterator(); } }\nclass Shop { void $0run(All all) { for (Pot pot : all) {} } }",
    "an enum's method": "enum Kind { ALL; void load(Pots pots) { pots.findAll(); } }\n"
    "class Shop { Pots pots; void $0run(Kind kind) { kind.load(pots); } }",
    "a bean by its class": "class Shop { org.springframework.context.ApplicationContext beans;"
    " void $0run() { beans.getBean(Pots.class).findAll(); } }",
    "a provider": "class Shop { org.springframework.beans.factory.ObjectProvider<Pots> pots;"
    " void $0run() { pots.getObject().findAll(); } }",
}


@pytest.mark.parametrize("name", READS_POTS)
def test_in_python(name):
    check_tables(ALCHEMY + READS_POTS[name], {"pots": "read"})


@pytest.mark.parametrize("name", READS_POTS_IN_JAVA)
def test_in_java(name):
    check_tables(SPRING + READS_POTS_IN_JAVA[name], {"pots": "read"})


@pytest.mark.parametrize(
    "view",
    [
        "from django.core.management import call_command\ndef $0run(): call_command('restock')",
        "from django_q.tasks import async_task\ndef $0run(): async_task('shop.tasks.count')",
        "from django.tasks import task\nfrom .tasks import count\n@task\ndef job(): count()\ndef $0go(): job.enqueue()",
    ],
)
def test_in_django(view):
    check_tables(DJANGO + view, {"shop_pot": "read"})


def test_a_model_that_is_made_without_validation_runs_no_validator():
    check_tables(f"{ALCHEMY}{ORDER}def $0run(n): return Order.model_construct(pot=n)", {})


def test_a_validated_model_does_not_have_its_defaults():
    text = """--- main.py
import json
from fastapi import APIRouter, FastAPI
from pydantic import BaseModel
class Options(BaseModel):
    prefix: str = "/v1"
options = Options.model_validate(json.load(open("options.json")))
app, router = FastAPI(), APIRouter()
@router.get("/pots")
def pots(): ...
app.include_router(router, prefix=options.prefix)
"""
    check_routes(text, ["GET /…/pots pots"])


def test_a_script_s_setter():
    script = "class Shelf { set size(n) { db.pot.findMany() } }\nexport function $0run(shelf: Shelf) { shelf.size = 1 }"
    check_tables(PRISMA + script, {"Pot": "read"})


@pytest.mark.parametrize(
    ("text", "caveat"),
    [
        (ALCHEMY + "def $0run(model): Session().query(model).all()", "`query` of a model that is not known"),
        (ALCHEMY + "def $0run(model): Session().get(model, 1)", "`get` of a model that is not known"),
        (ALCHEMY + "def $0run(model): model.query.all()", "`query.all` could not be followed"),
        (ALCHEMY + "JOBS = {}\ndef $0run(kind): JOBS[kind]()", "`JOBS[…]` could not be followed"),
        (ALCHEMY + "def $0run(tool, name):\n  job = getattr(tool, name)\n  job()", "`getattr(…)` could not be"),
        (DJANGO + "def $0run(kind): kind.model_class().objects.all()", "a query of a model that is not known"),
        (DJANGO + "from tokens.models import Token\ndef $0run(): Token.objects.all()", "`Token.objects.all` could"),
        (DJANGO + "def $0run(request): request.basket.save()", "`request.basket.save` could not be followed"),
        (DJANGO + "from django.core.management import call_command\ndef $0run(): call_command('flush')", "command"),
        (PRISMA + "export async function $0run({ services }) { await services.pots.all() }", "`services.pots.all`"),
        (PRISMA + "bus.on('sold', () => db.pot.findMany())\nexport function $0run(bus) { bus.emit('sold') }", "`sold`"),
        (PRISMA + "import { Queue } from 'bullmq'\nfunction $0run() { new Queue('mail').add('x', {}) }", "is queued"),
    ],
    ids=range(12),
)
def test_no_tables_comes_with_a_caveat(text, caveat):
    with opened(text) as fixture:
        answer = fixture.workspace.tables(fixture.cursor)
        assert not answer.tables
        assert any(caveat in one for one in answer.caveats), answer.caveats


@pytest.mark.parametrize(
    "script",
    [
        "export async function $0run(request) { return await request.json() }",
        "export function $0run(socket) { socket.emit('sold') }",
    ],
)
def test_reading_a_request_or_emitting_to_nobody_is_no_cause_for_doubt(script):
    assert not check_tables(PRISMA + script, {}).caveats


@pytest.mark.parametrize(
    "declared",
    [
        "Transactional<Pots>",
        "Maybe<Transactional<Pots>>",
        "Second<Services, Pots>",
        'Services["pots"]',
        "typeof pots",
        "InstanceType<typeof Pots>",
        "ReturnType<typeof makePots>",
    ],
)
def test_a_service_whose_type_is_derived(declared):
    services = """
class Pots { all() { return db.pot.findMany() } }
const pots = new Pots(), makePots = () => ({ all: () => db.pot.findMany() })
interface Services { pots: Pots }
type Transactional<S> = S & { commit(): void }
type Maybe<S> = S | null | Maybe<S>[]
type Second<A, B> = B
"""
    run = f"export function $0run(service: {declared}) {{ return service.all() }}"
    check_tables(PRISMA + services + run, {"Pot": "read"})


HOOKS = """class Step:
  def hook(self): pass
  def run(self): self.hook()
class Count(Step):
  def hook(self): read()
"""


def test_a_hook_leads_to_its_overrides():
    check_tables(f"{ALCHEMY}{HOOKS}def $0go(step: Step): step.run()", {"pots": "read"})
    java = """interface Step { default void hook() {} }
class Count implements Step { Pots pots; public void hook() { pots.findAll(); } }
class Shop { void $0go(List<Step> steps) { for (Step step : steps) step.hook(); } }"""
    check_tables(SPRING + java, {"pots": "read"})


def test_a_hook_of_an_object_whose_class_is_known_leads_to_no_other_class():
    check_tables(f"{ALCHEMY}{HOOKS}def $0go(): Step().run()", {})
    check_tables(f"{ALCHEMY}{HOOKS}class Idle(Step): ...\ndef $0go(step: Idle): step.run()", {})


def test_an_object_that_wraps_a_function_hands_it_its_first_argument():
    injector = """
class Injector:
    def __init__(self, function): self.function = function
    def __call__(self, *args): return self.function(Pot, *args)
def inject(function): return Injector(function)
@inject
def load(model, other): return read(model)
def $0handle(): load(Pan)
"""
    check_tables(ALCHEMY + injector, {"pots": "read"})


def test_a_model_below_a_package_s_model_has_its_table():
    text = """--- jobs/models.py
from django.db import models
from scheduler.models import Task
class Job(Task):
    options = models.JSONField()
--- jobs/views.py
from jobs.models import Job
def $0jobs(request): return Job.objects.all()
"""
    check_tables(text, {"jobs_job": "read"})


def test_a_wrapper_keeps_its_function_by_going_around_its_own_setter():
    injector = """
class Injector:
    def __init__(self, function): object.__setattr__(self, "function", function)
    def __call__(self, *args): return self.function(Pot, *args)
def inject(function): return Injector(function)
@inject
def load(model, other): return read(model)
def $0handle(): load(Pan)
"""
    check_tables(ALCHEMY + injector, {"pots": "read"})
