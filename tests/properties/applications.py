"""Generates small full-stack applications, whose structure and whose names are chosen apart.

In the templates, `<name>` is a name that the author was free to choose. Each request is on a line that ends in
`// site N`, and each handler on one that ends in `handler N`, so that answers compare across namings.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from seamline.workspace import Position

# Words that an analyser might be tempted to give a meaning to.
NAMES = re.findall(
    r"\w+",
    """
    alpha beta gamma delta epsilon zeta theta kappa sigma omega north south east west amber coral ivory olive api
    client service backend helper util common shared config settings options params headers cache lookup items users
    paths routes views store state data value result response handler wrapper manager provider factory builder event
    target logger catalog dialog history navigate interest forest styles testing latest contest
    """,
)
RESOURCES = ("books", "loans", "shelves")

CLIENTS = [
    'export const <send> = (<verb>, <path>) => fetch("BASE" + <path>, { method: <verb> });',
    'import axios from "axios";\nconst <http> = axios.create({ baseURL: "BASE" });\n'
    "export function <send>(<verb>, <path>) { return <http>.request({ method: <verb>, url: <path> }); }",
    'import axios from "axios";\nconst <http> = axios.create();\n<http>.defaults.baseURL = "BASE";\n'
    "export const <send> = (<verb>, <path>) => <http>(<path>, { method: <verb> });",
    "class <Client> {\n  constructor(private <base>: string) {}\n"
    "  <call>(<verb>, <path>) { return fetch(`${this.<base>}${<path>}`, { method: <verb> }); }\n}\n"
    'const <http> = new <Client>("BASE");\nexport const <send> = (<verb>, <path>) => <http>.<call>(<verb>, <path>);',
    'const <http> = { <base>: { url: "" } };\n<http>.<base>.url = "BASE";\n'
    "export const <send> = (<verb>, <path>) => fetch(<http>.<base>.url + <path>, { method: <verb> });",
]
# The first of each pair is the site as written, and the second the same with a helper extracted.
SITES = [
    (
        "export const <site>NUMBER = (<id>) => <send>(METHOD, URL); // site NUMBER",
        "const <part>NUMBER = (<id>) => URL;\n"
        "export const <site>NUMBER = (<id>) => <send>(METHOD, <part>NUMBER(<id>)); // site NUMBER",
    ),
    (
        "export function <Page>NUMBER({ <id> }) {\n"
        "  return <button onClick={() => <send>(METHOD, URL)} />; // site NUMBER\n}",
        "export function <Page>NUMBER({ <id> }) {\n"
        "  const <part> = () => <send>(METHOD, URL); // site NUMBER\n  return <button onClick={<part>} />;\n}",
    ),
    (
        "export class <Page>NUMBER {\n  <site>(<id>) {\n    return <send>(METHOD, URL); // site NUMBER\n  }\n}",
        "export class <Page>NUMBER {\n  <part>(<id>) { return URL; }\n"
        "  <site>(<id>) {\n    return <send>(METHOD, this.<part>(<id>)); // site NUMBER\n  }\n}",
    ),
]
MODEL = 'class <Model>RESOURCE(<Base>):\n    __tablename__ = "RESOURCE"\n'
PYTHON_IMPORTS = "from sqlalchemy.orm import Session\nfrom <models> import *\n"
PYTHON_HANDLER = (
    '@<router>.VERB("PATH")\ndef <serve>NUMBER(<session>: Session, key=None):  # handler NUMBER\n'
    "    return <session>.get(<Model>RESOURCE, key)\n"
)
SERVERS = [
    {
        "<server>/<main>.py": "from fastapi import FastAPI\nfrom <routes> import <router>\n"
        '<app> = FastAPI()\n<app>.include_router(<router>, prefix="BASE")\n',
        "<server>/<routes>.py": f"from fastapi import APIRouter\n{PYTHON_IMPORTS}"
        "def <make>():\n    return APIRouter()\n<router> = <make>()\n",
        "handler": PYTHON_HANDLER,
        "parameter": "{key}",
    },
    {
        "<server>/<main>.py": "from flask import Flask\nfrom <routes> import <router>\ndef <make>():\n"
        '    <app> = Flask(__name__)\n    <app>.register_blueprint(<router>, url_prefix="BASE")\n    return <app>\n',
        "<server>/<routes>.py": f'from flask import Blueprint\n{PYTHON_IMPORTS}<router> = Blueprint("a", __name__)\n',
        "handler": PYTHON_HANDLER,
        "parameter": "<key>",
    },
    {
        "<server>/<main>.ts": 'import express from "express";\nimport { <router> } from "./<routes>";\n'
        'const <app> = express();\n<app>.use("BASE", <router>);\n',
        "<server>/<routes>.ts": 'import { Router } from "express";\nexport const <router> = Router();\n',
        "handler": 'function <serve>NUMBER(<path>, <id>) {} // handler NUMBER\n<router>.VERB("PATH", <serve>NUMBER);\n',
        "parameter": ":key",
    },
]
# They use the application's own names and paths, and the words by which libraries are searched for.
UNRELATED = {
    "<other>/{}.ts": "// see interceptors, baseURL and fetch\n"
    'export const <http> = new Map([["/books", 1]]);\nexport const <send> = (<path>) => <http>.get(<path>);\n',
    "<other>/{}.py": '# see include_router and APIRouter\n<router> = {{"/books": 1}}\nclass <Model>books: ...\n',
    "<other>/{}.md": 'fetch("/books")\n',
}


@dataclass(frozen=True)
class Structure:
    base: str
    client: str
    server: dict
    endpoints: tuple  # each is a method, a resource, whether it takes a key, and the form of its site


def generate_structure(rng):
    possible = [(verb, name, keyed) for verb in ("GET", "POST", "DELETE") for name in RESOURCES for keyed in (0, 1)]
    endpoints = tuple((*endpoint, rng.choice(SITES)) for endpoint in rng.sample(possible, 4))
    return Structure(rng.choice(("/api", "/api/v2")), rng.choice(CLIENTS), rng.choice(SERVERS), endpoints)


def generate_files(structure, rng, *, extract_helpers=False, unrelated_files=0):
    """`rng` chooses only the names."""
    server = structure.server
    files = {name: text for name, text in server.items() if "/" in name}
    routes = next(name for name in files if "<routes>" in name)
    models = "".join(MODEL.replace("RESOURCE", resource) for resource in RESOURCES)
    files["<server>/<models>.py"] = "from sqlalchemy.orm import DeclarativeBase\nclass <Base>(DeclarativeBase): ...\n"
    files["<server>/<models>.py"] += models
    files["<web>/<transport>.ts"] = structure.client + "\n"
    for number, (method, resource, is_keyed, site) in enumerate(structure.endpoints):
        values = {
            "NUMBER": str(number),
            "RESOURCE": resource,
            "METHOD": f'"{method}"',
            "VERB": method.lower(),
            "PATH": f"/{resource}" + f"/{server['parameter']}" * is_keyed,
            "URL": f"`/{resource}/${{<id>}}`" if is_keyed else f'"/{resource}"',
        }
        files[routes] += substitute(server["handler"], values)
        page = 'import { <send> } from "../<transport>";\n' + site[extract_helpers] + "\n"
        files[f"<web>/<pages>/<page>{number}.tsx"] = substitute(page, values)
    for name, text in UNRELATED.items():
        files |= {
            name.format(f"part{number}"): text.replace("{{", "{").replace("}}", "}")
            for number in range(unrelated_files)
        }
    templates = str([CLIENTS, SITES, SERVERS, UNRELATED, MODEL, files])
    slots = sorted(set(re.findall(r"<\w+>", templates)) - {"<key>"})
    words = rng.sample(NAMES, len(slots))
    values = {slot: word.title() if slot[1].isupper() else word for slot, word in zip(slots, words, strict=True)}
    values["BASE"] = structure.base
    return {substitute(name, values): substitute(text, values) for name, text in files.items()}, values


def substitute(text, values):
    return re.sub("|".join(values), lambda slot: values[slot[0]], text)


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def marked_positions(root, files, mark, word):
    """For each number, the position of `word` on the line with that mark."""
    positions = {}
    for name, text in files.items():
        for number, line in enumerate(text.split("\n")):
            if marked := re.search(rf"{mark} (\d+)$", line):
                column = re.search(rf"\b{word}\d*\(", line).start()
                positions[int(marked[1])] = Position((root / name).as_posix(), number, column)
    return dict(sorted(positions.items()))


def mark_at(place):
    """The mark of the line, or else all of the line."""
    line = Path(place.file).read_text(encoding="utf-8").split("\n")[place.line]
    return re.search(r"(site|handler) \d+$|^(?!.*(site|handler) \d+$).*", line)[0]
