"""Generates a FastAPI, SQLAlchemy and React application of any size, with its own answer key."""

from collections.abc import Iterable
from pathlib import Path
from string import Template

from oracle.crossstack.keys import Handler, Site

_PLAIN_MODULES = 7
_COMPONENTS = 9
_FUNCTIONS_IN_A_FILE = 8
FILES_PER_RESOURCE = 4 + _PLAIN_MODULES + _COMPONENTS

_SHARED = {
    "server/pyproject.toml": '[project]\nname = "$app"\ndependencies = ["fastapi", "sqlalchemy"]\n',
    "server/$app/__init__.py": "",
    "server/$app/database.py": """\
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Session

engine = create_engine("sqlite://")

class Base(DeclarativeBase):
    pass

def open_session():
    with Session(engine) as session:
        yield session
""",
    "server/$app/main.py": """\
from fastapi import FastAPI
$imports
app = FastAPI()
$mounts""",
    "web/package.json": '{"name": "$app", "dependencies": {"axios": "1", "react": "19"}}\n',
    "web/src/http.ts": 'import axios from "axios";\n\nexport const http = axios.create({ baseURL: "/$app/api" });\n',
}
_MODEL = """\
from sqlalchemy.orm import Mapped, mapped_column
from $app.database import Base

class $Thing(Base):
    __tablename__ = "$table"
    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
"""
_STORE = """\
from sqlalchemy import delete, select
from sqlalchemy.orm import Session
from $app.$thing.model import $Thing
from $app.$thing.rules0 import rule0

def browse(session: Session):
    return rule0(session.scalars(select($Thing)).all())

def read(session: Session, key: int):
    return session.get($Thing, key)

def create(session: Session, title: str):
    session.add($Thing(title=title))

def remove(session: Session, key: int):
    session.execute(delete($Thing).where($Thing.id == key))
"""
_ROUTES = """\
from fastapi import APIRouter, Depends
from sqlalchemy.orm import Session
from $app.database import open_session
from $app.$thing import store

router = APIRouter(prefix="/$path")

@router.get("/all")
def browse_$thing(session: Session = Depends(open_session)):
    return store.browse(session)

@router.get("/one/{key}")
def read_$thing(key: int, session: Session = Depends(open_session)):
    return store.read(session, key)

@router.post("/new")
def create_$thing(title: str, session: Session = Depends(open_session)):
    return store.create(session, title)

@router.delete("/one/{key}")
def remove_$thing(key: int, session: Session = Depends(open_session)):
    return store.remove(session, key)
"""
_REQUESTS = """\
import { http } from "../http";

export const browse$Thing = () => http.get("/$path/all");
export const read$Thing = (key: number) => http.get(`/$path/one/$${key}`);
export const create$Thing = (title: string) => http.post("/$path/new", { title });
export const remove$Thing = (key: number) => http.delete(`/$path/one/$${key}`);
"""
_RULE = """
def rule$n(rows, limit: int = $n):
    totals: dict[str, int] = {}
    for row in sorted(rows, key=lambda one: one.id):
        label = f"$table, part $part: {row.title.strip()}"
        totals[label] = totals.get(label, 0) + len(row.title)
    return [label for label, total in totals.items() if total > limit]
"""
_VIEW = """
export function View$n({ rows }: { rows: { id: number; title: string }[] }) {
  const [chosen, choose] = useState($n);
  const shown = rows.filter((row) => row.id !== chosen);
  return (
    <ul className="$table-$part" onDoubleClick={() => read$Thing(chosen)}>
      {shown.map((row) => <li key={row.id} onClick={() => choose(row.id)}>{row.title}</li>)}
    </ul>
  );
}
"""


def generate(app: str, resources: Iterable[int], branch: str = "main") -> tuple[dict[str, str], list[Site]]:
    """Texts by path, and every request. Names and branches show in the texts, so that no cache can share them."""
    things = [f"thing{number}" for number in resources]
    shared = {
        "app": app,
        "imports": "".join(f"from {app}.{thing}.routes import router as {thing}\n" for thing in things),
        "mounts": "".join(f'app.include_router({thing}, prefix="/{app}/api")\n' for thing in things),
    }
    files = {f"{app}/{_fill(path, shared)}": _fill(text, shared) for path, text in _SHARED.items()}
    sites = []
    for thing in things:
        table = f"{app}_{thing}_{branch}"
        words = {"app": app, "thing": thing, "Thing": thing.title(), "path": f"{branch}/{thing}", "table": table}
        server, web = f"{app}/server/{app}/{thing}", f"{app}/web/src/{thing}"
        routes, requests = f"{server}/routes.py", f"{web}/requests.ts"
        files[f"{server}/model.py"] = _fill(_MODEL, words)
        files[f"{server}/store.py"] = f"# {table}\n{_fill(_STORE, words)}"
        files[routes], files[requests] = _fill(_ROUTES, words), _fill(_REQUESTS, words)
        for part in range(_PLAIN_MODULES):
            files[f"{server}/rules{part}.py"] = _functions(_RULE, words, part)
        for part in range(_COMPONENTS):
            imports = f'import {{ useState }} from "react";\nimport {{ read{thing.title()} }} from "./requests";\n'
            files[f"{web}/Part{part}.tsx"] = imports + _functions(_VIEW, words, part)
        for verb in ("browse", "read", "create", "remove"):
            line, _ = _find(files[routes], f"def {verb}_")
            handler = Handler(file=routes, line=line, first_line=line - 1, name=f"{verb}_{thing}")
            line, text = _find(files[requests], f"export const {verb}")
            sites.append(Site(requests, line, text.rindex("(") + 2, "handler", handlers=(handler,), tables=(table,)))
    return files, sites


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def _fill(template: str, words: dict[str, str]) -> str:
    return Template(template).substitute(words)


def _functions(template: str, words: dict[str, str], part: int) -> str:
    return "".join(_fill(template, {**words, "part": str(part), "n": str(n)}) for n in range(_FUNCTIONS_IN_A_FILE))


def _find(text: str, start: str) -> tuple[int, str]:
    return next((number, line) for number, line in enumerate(text.split("\n"), 1) if line.startswith(start))
