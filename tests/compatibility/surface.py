"""The public surface of one Seamline, seen from outside, as sets of short statements.

To freeze a release's, from the repository's root: `PYTHONPATH=tests python -m compatibility.surface REV`. Its folder
here must already hold a `seamline.toml`. Later releases may add statements, and must keep these.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

from fixtures import write_fixture
from oracle.crossstack.engine import REPOSITORY, archived, server_command, wait_until_ready
from oracle.lsp_client import LspClient

HERE = Path(__file__).parent
# What the bookshop lacks: something for each setting to act on, and something for each list to hold.
ADDITIONS = """
    --- web/src/api/faults.ts
    import { http } from "./http";
    export const misspelt = () => http.get("/boks");
    export const mistaken = () => http.put("/orders");
    export const silenced = () => http.get("/bookz"); // seamline-ignore
    // seamline-ignore no-route
    export const silencedByCode = () => http.get("/bokes");
    export const ignored = () => http.get("/legacy/books");
    export const throughGateway = () => fetch(`${import.meta.env.VITE_API_URL}/books`);
    --- web/src/api/plugins.ts
    // Where most requests fail, the findings are withheld.
    import { http } from "./http";
    export function start() {
      http.get("/plugins/search");
      http.get("/plugins/reviews");
      http.get("/plugins/covers");
      http.get("/plugins/prices");
    }
    --- web/src/api/books.test.ts
    export function probe() { fetch("/api/books/1", { method: "DELETE" }) }
    --- legacy/old.ts
    export const excluded = () => fetch("/api/bouks");
    --- server/plugins.py
    from abc import ABC, abstractmethod
    from bookshop.main import app
    from bookshop.models import Base
    @app.get("/api/health")
    def health(): ...
    class Plugin(ABC):
        @abstractmethod
        def start(self): ...
    class Voucher(Base):
        __tablename__ = "vouchers"
    def register():
        @app.get("/api/plugins/{name}")
        def plugin(name): ...
        @app.get("/api/plugins/all")
        def shadowed(): ...
"""
CLIENT, ROUTER = "web/src/api/books.ts", "server/bookshop/routers/books.py"
REQUEST, HANDLER, FUNCTION = (CLIENT, 15, 22), (ROUTER, 15, 5), ("server/bookshop/catalogue.py", 11, 5)
BROKEN = ("web/src/api/faults.ts", 2, 42)
# Fields whose values are a vocabulary that programs switch on.
WORDS = {"kind", "code", "status", "access", "state", "version", "ruleId", "level", "command", "ranking", "approximate"}
_START = "import sys; sys.path.insert(0, sys.argv.pop(1)); from seamline.cli.main import main; main()"


def lay_out(root, release):
    """The bookshop with the release's settings, in a repository whose last commit served one more request."""
    shutil.copytree(REPOSITORY / "examples/bookshop", root)
    shutil.copy(HERE / release / "seamline.toml", root)
    write_fixture(root, ADDITIONS)
    orders = root / "server/bookshop/routers/orders.py"
    text = orders.read_text(encoding="utf-8")
    orders.write_text(f'{text}\n\n@router.put("")\ndef amend(): ...\n', encoding="utf-8")
    for step in ("init -q", "add .", "-c user.name=a -c user.email=a@shop.test -c commit.gpgsign=false commit -qm a"):
        subprocess.run(["git", "-C", root, *step.split()], check=True)
    orders.write_text(f"{text}print()\n", encoding="utf-8")
    return root


def fields(value, path=""):
    """Each field's path and type, however deep."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            if key in WORDS and isinstance(inner, str | int):
                yield f"{path}.{key} = {inner}"
            yield from fields(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for inner in value:
            yield from fields(inner, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def command_of(tree):
    return [sys.executable, "-P", "-X", "utf8", "-c", _START, str(tree / "resolver")]


def run(tree, root, *arguments):
    return subprocess.run([*command_of(tree), *arguments], cwd=root, capture_output=True, encoding="utf-8")


def flags(tree, root):
    def named(usage):
        options = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)(?: [\[<](\w+(?:\|\w+)+))?", usage, re.MULTILINE)
        return {
            f"{name} {choice}".strip()
            for names, choices in options
            for name in names.split(", ")
            for choice in {"", *choices.split("|")}
        }

    overview = run(tree, root, "--help").stdout
    commands = re.findall(r"^  (\w\S+)", overview.partition("Commands:")[2], re.MULTILINE)
    *server, folders = server_command(tree)
    usages = {"seamline": overview, "seamline-lsp": subprocess.check_output([*server, "--help", folders], text=True)}
    usages |= {f"seamline {command}": run(tree, root, command, "--help").stdout for command in commands}
    return {name: named(usage) for name, usage in usages.items()}


def commands(tree, root):
    request, handler, broken = (":".join(map(str, place)) for place in (REQUEST, HANDLER, BROKEN))
    lines = [
        "routes --json",
        "tables --json",
        f"tables {request} --json",
        f"handler {request} --json",
        f"handler {broken} --json",
        f"handler {CLIENT}:0:0",
        f"trace {handler} --direction up --json",
        "trace localhost:8000/api/books --json",
        "trace books --json",
        "export --all --json",
        f"references {handler} --declaration --json",
        "check --json",
        "check --sarif",
        "check --json --root web --root server",
        "impact books --writes --json",
        "impact --since HEAD --json",
        "unused --json",
        "extension-points --json",
    ]
    done = {line: run(tree, root, *line.split()) for line in lines}
    return {line: {f"exits {one.returncode}", *fields(json.loads(one.stdout or "0"))} for line, one in done.items()}


def requests(tree, root):
    with LspClient(server_command(tree), root, timeout=60) as client:
        request, handler, function, broken = (client.position(*one) for one in (REQUEST, HANDLER, FUNCTION, BROKEN))
        context = {"context": {"includeDeclaration": True}}
        whole = {"start": {"line": 0, "character": 0}, "end": {"line": 15, "character": 0}}
        literals = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
        options = {"references": "all", "codeLens": True}
        answers = {"initialize": client.initialize(options, {"textDocument": {"codeAction": literals}})}
        wait_until_ready(client)
        client.open(BROKEN[0], "typescript")
        asked = {
            "seamline/goToHandler": request,
            "seamline/goToHandler refused": broken,
            "seamline/findTables": request,
            "seamline/callers": handler,
            "seamline/references": function | context,
            "seamline/trace": request,
            "seamline/trace up": handler | {"direction": "up"},
            "seamline/traceUrl": {"url": "DELETE /api/books/42"},
            "seamline/traceTable": {"name": "books"},
            "seamline/curl": request | {"origin": "http://shop.test"},
            "seamline/impact at": function,
            "seamline/impact url": {"url": "GET /api/books"},
            "seamline/impact name": {"name": "books", "writes": True},
            "seamline/impact since": {"since": "HEAD"},
            **{
                f"seamline/{one}": {} for one in ("routes", "models", "findings", "extensionPoints", "unused", "status")
            },
            **{f"textDocument/{one}": request for one in ("definition", "implementation", "hover", "completion")},
            "textDocument/references": handler | context,
            "textDocument/prepareCallHierarchy": handler,
            "textDocument/codeLens": {"textDocument": handler["textDocument"]},
            "textDocument/inlayHint": {"textDocument": request["textDocument"], "range": whole},
            "workspace/symbol": {"query": "books"},
        }
        answers |= {name: client.request(name.split()[0], params) for name, params in asked.items()}
        item = {"item": answers["textDocument/prepareCallHierarchy"][0]}
        answers |= {
            way: client.request(way, item) for way in ("callHierarchy/incomingCalls", "callHierarchy/outgoingCalls")
        }
        answers["codeLens/resolve"] = [
            client.request("codeLens/resolve", one) for one in answers["textDocument/codeLens"]
        ]
        answers["seamline/graphChanged"] = client.await_notification("seamline/graphChanged", bool)
        published = client.await_notification("textDocument/publishDiagnostics", lambda one: one["diagnostics"])
        answers["textDocument/publishDiagnostics"] = published
        fixable = {"textDocument": broken["textDocument"], "range": whole, "context": published}
        answers["textDocument/codeAction"] = client.request("textDocument/codeAction", fixable)
        # `data` is the server's own, and a client only hands it back. Edits are keyed by a file's URI.
        return {
            name: {one for one in fields(answer) if not re.search(r"\.data\b|\.file:/", one)}
            for name, answer in answers.items()
        }


def tools(tree, root):
    async def listed():
        command, *arguments = command_of(tree)
        server = StdioServerParameters(command=command, args=[*arguments, "mcp"], cwd=root, env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools

    def takes(schema):
        yield f"requires {sorted(schema.get('required', []))}"
        for name, argument in schema["properties"].items():
            for form in argument.get("anyOf", [argument]):
                yield from (f"{name}: {one}" for one in form.get("enum", [form.get("type", "any")]))

    return {tool.name: set(takes(tool.input_schema)) for tool in asyncio.run(listed())}


def settings(tree, root):
    """What the stored settings and `seamline-ignore` comments do to the answers."""
    findings = json.loads(run(tree, root, "check", "--json").stdout)["findings"]
    routes = json.loads(run(tree, root, "routes", "--json").stdout)["routes"]
    gateway = json.loads(run(tree, root, "handler", f"{BROKEN[0]}:8:37", "--json").stdout)
    reported = sorted(f"{one['code']} {one['location']['file']}:{one['location']['line']}" for one in findings)
    return {
        "findings": {", ".join(reported)},
        "routes": {f"{one['method']} {one['path']}" for one in routes},
        "through the gateway": {one["name"] for one in gateway["targets"]},
    }


def editors(tree, root):
    offered = json.loads((tree / "editors/vscode/package.json").read_bytes())["contributes"]
    sections = offered["configuration"] if isinstance(offered["configuration"], list) else [offered["configuration"]]
    options = {name: option for section in sections for name, option in section["properties"].items()}
    lua = (tree / "editors/nvim/lua/seamline/commands.lua").read_text(encoding="utf-8")
    return {
        "VS Code's commands": {one["command"] for one in offered["commands"]},
        "VS Code's settings": {
            f"{name}: {value}" for name, option in options.items() for value in option.get("enum", [option["type"]])
        },
        "Neovim's commands": set(re.findall(r"^function subcommands\.(\w+)", lua, re.MULTILINE)),
    }


PARTS = {part.__name__: part for part in (flags, commands, requests, tools, settings, editors)}


def freeze(release):
    with archived(release, "editors") as (_, tree), tempfile.TemporaryDirectory() as scratch:
        os.environ["SEAMLINE_CACHE_DIR"] = str(Path(scratch, "cache"))
        root = lay_out(Path(scratch, "bookshop").resolve(), release)
        surface = {
            name: {subject: _strongest(found) for subject, found in part(tree, root).items()}
            for name, part in PARTS.items()
        }
        (HERE / release / "surface.json").write_text(json.dumps(surface, indent=1) + "\n", encoding="utf-8")
        (HERE / release / "export.json").write_text(run(tree, root, "export", "--json").stdout, encoding="utf-8")


def _strongest(statements):
    """Without the bare paths that a longer statement implies."""
    implied = {one[: mark.start()] for one in statements if one[0] in ".[" for mark in re.finditer(r"[.:[]", one)}
    return sorted(statements - implied)


if __name__ == "__main__":
    freeze(sys.argv[1])
