"""Tables that a library reaches for its user, with no call of the project's code to show for it."""

import pytest

from fixtures import check_models, check_tables

MODELS = """
--- models.py
from sqlalchemy.orm import DeclarativeBase, Session
class Base(DeclarativeBase): ...
class Pot(Base):
    __tablename__ = "pots"
class Lid(Base):
    __tablename__ = "lids"
def pots(): Session().query(Pot).all()
--- main.py
from sqlalchemy import event, select, text
from sqlalchemy.orm import Session
from models import Lid, Pot, pots
"""
AUDITED = """
@event.listens_for(Pot, "after_insert")
def log(mapper, connection, pot): connection.execute(text("insert into audit values (1)"))
"""
REPOSITORY = """
from advanced_alchemy import repository, service
class Pots(repository.SQLAlchemyAsyncRepository[Pot]):
    model_type = Pot
"""
PYTHON = {
    "singledispatch": (
        """
from functools import singledispatch
@singledispatch
def show(thing): raise NotImplementedError
@show.register(int)
def _(thing): pots()
def ru$0n(thing): show(thing)
""",
        {"pots": "read"},
    ),
    "a listener for inserts": (AUDITED + "def ru$0n(db: Session): db.add(Pot())", {"pots": "write", "audit": "write"}),
    "a listener for another change": (AUDITED + "def ru$0n(db: Session, pot: Pot): db.delete(pot)", {"pots": "write"}),
    "a listener for another model": (AUDITED + "def ru$0n(db: Session): db.add(Lid())", {"lids": "write"}),
    "a repository": (REPOSITORY + "async def ru$0n(pots: Pots): await pots.list()", {"pots": "read"}),
    "a service": (
        REPOSITORY
        + """
class Shop(service.SQLAlchemyAsyncRepositoryService):
    repository_type = Pots
    async def ru$0n(self): await self.create({}); await self.repository.count()
""",
        {"pots": "read-write"},
    ),
    "FastCRUD": (
        "from fastcrud import FastCRUD\ncrud = FastCRUD(Pot)\ndef ru$0n(db): crud.get_joined(db, join_model=Lid)",
        {"pots": "read", "lids": "read"},
    ),
    "pandas": (
        'import pandas as pd\ndef ru$0n(db): pd.read_sql("select * from pans", db); pd.read_sql("lids", db)',
        {"pans": "read", "lids": "read"},
    ),
    "dishka": (
        """
from dishka import FromDishka
class ListPots:
    def __call__(self): pots()
def ru$0n(action: FromDishka[ListPots]): action()
""",
        {"pots": "read"},
    ),
}
POOL = '--- main.ts\nimport { Pool } from "pg"\nconst pool = new Pool()\n'
MAILS = 'pool.query("insert into mails values (1)")'
SCRIPTS = {
    "a decorator that wraps its method": (
        f"""
const Mailed = () => (target, key, descriptor) => {{
  const original = descriptor.value
  descriptor.value = function (...given) {{ {MAILS}; return original.apply(this, given) }}
}}
class Shop {{ @Mailed() sell() {{}} }}
export function ru$0n() {{ new Shop().sell() }}
""",
        {"mails": "write"},
    ),
    "BullMQ's worker": (
        f"""
import {{ Queue, Worker }} from "bullmq"
const queue = new Queue("mail")
export const start = () => new Worker("mail", async () => {MAILS})
new Worker("other", async () => pool.query("delete from pots"))
export function ru$0n() {{ queue.add("welcome", {{}}) }}
""",
        {"mails": "write"},
    ),
    "Bull's processor of one kind of job": (
        f"""
import Bull from "bull"
const queue = new Bull("mail")
queue.process("welcome", 2, async () => {MAILS})
queue.process("other", async () => pool.query("delete from pots"))
export function ru$0n() {{ queue.add("welcome", {{}}) }}
""",
        {"mails": "write"},
    ),
    "Nest's worker": (
        f"""
import {{ InjectQueue, Processor, WorkerHost }} from "@nestjs/bullmq"
import {{ Queue }} from "bullmq"
@Processor("mail") class Mailer extends WorkerHost {{ process() {{ {MAILS} }} }}
export class Shop {{ constructor(@InjectQueue("mail") private queue: Queue) {{}} ru$0n() {{ this.queue.add("a") }} }}
""",
        {"mails": "write"},
    ),
    "Nest's processor for Bull": (
        f"""
import {{ InjectQueue, Process, Processor }} from "@nestjs/bull"
import {{ Queue }} from "bull"
@Processor("mail") class Mailer {{
  @Process("welcome") welcome() {{ {MAILS} }}
  @Process({{ name: "other" }}) other() {{ pool.query("delete from pots") }}
}}
export class Shop {{
  constructor(@InjectQueue("mail") private queue: Queue) {{}}
  ru$0n() {{ this.queue.add("welcome") }}
}}
""",
        {"mails": "write"},
    ),
    "SQL on a connection that a request carries": (
        'export const ru$0n = (request) => request.db.query("select * from pans")',
        {"pans": "read"},
    ),
    "nestjs-paginate": (
        """
import { paginate } from "nestjs-paginate"
import { Entity, Repository } from "typeorm"
@Entity() class Pot {}
export class Shop { constructor(private pots: Repository<Pot>) {} ru$0n(query) { paginate(query, this.pots, {}) } }
""",
        {"pot": "read"},
    ),
}
CASES = {name: (MODELS + text + "\n", tables) for name, (text, tables) in PYTHON.items()}
CASES |= {name: (POOL + text, tables) for name, (text, tables) in SCRIPTS.items()}


@pytest.mark.parametrize("name", CASES)
def test_the_tables_are_found_with_no_caveat(name):
    assert not check_tables(*CASES[name]).caveats


def test_advanced_alchemy_s_bases_name_their_tables():
    text = """
    --- models.py
    from advanced_alchemy.base import UUIDAuditBase
    class PotLid(UUIDAuditBase): ...
    class Pan(UUIDAuditBase):
        __tablename__ = "pans"
    class Wok(Pan): ...
    """
    check_models(text, {"PotLid": "pot_lid", "Pan": "pans", "Wok": "pans"})


def test_a_pipeline_of_unknown_stages_is_a_caveat():
    text = """
    --- main.ts
    import { MongoClient } from "mongodb"
    export function ru$0n(stages) { new MongoClient("").db().collection("pots").aggregate([...stages, { $limit: 1 }]) }
    """
    assert check_tables(text, {"pots": "read"}).caveats


@pytest.mark.parametrize(
    "text",
    [
        '--- main.ts\nexport const ru$0n = (request) => request.db.query("select * from pans")',
        POOL + 'import { connect } from "sales"\nexport const ru$0n = () => connect().query("select Id from Account")',
    ],
)
def test_sql_for_what_may_be_no_database_of_the_project_is_only_a_caveat(text):
    assert check_tables(text, {}).caveats
