"""Starts each reference server on a copy of a project, and returns only when the project is ready."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import quoteattr

from oracle.lsp_client import LspClient
from oracle.references import tools
from oracle.references.catalog import OracleError, Project

LANGUAGE_IDS = {".py": "python", ".java": "java", ".ts": "typescript", ".tsx": "typescriptreact"}
PYTHON_VERSION = "3.11"
BUILD_SUCCEEDED = 1
SEVERITY_ERROR = 1
ECLIPSE_PROJECT = """<projectDescription><name>oracle</name>
<buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec>
<natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>"""
JAVA_LEVEL = "".join(
    f"org.eclipse.jdt.core.compiler.{option}=17\n" for option in ("source", "compliance", "codegen.targetPlatform")
)


@dataclass
class ReferenceServer:
    client: LspClient
    versions: dict[str, str]
    _opened: set[str] = field(default_factory=set)

    def definitions(self, file: str, line: int, column: int) -> set[tuple[str, int]]:
        return self._places("textDocument/definition", file, line, column)

    def references(self, file: str, line: int, column: int, *, declaration: bool) -> set[tuple[str, int]]:
        return self._places("textDocument/references", file, line, column, context={"includeDeclaration": declaration})

    def open(self, file: str) -> None:
        if file not in self._opened:
            self._opened.add(file)
            self.client.open(file, LANGUAGE_IDS[Path(file).suffix])

    def _places(self, method: str, file: str, line: int, column: int, **more: object) -> set[tuple[str, int]]:
        self.open(file)
        reply = self.client.request(method, {**self.client.position(file, line, column), **more})
        return {self.client.place(location) for location in reply or []}


@contextmanager
def start(project: Project, root: Path, tool_folder: Path) -> Iterator[ReferenceServer]:
    """The copy holds only hashed files: no build script is there to run, and the original is never written to."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "project").resolve()
        for file in project.inputs(root):
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / file, copy / file)
        launch = {"python": _pyright, "java": _jdtls, "typescript": _tsserver}[project.language]
        with launch(project, copy, tool_folder.resolve()) as server:
            yield server


def require_imports(project: Project, unresolved: Iterable[str]) -> None:
    allowed = project.absent_imports
    if broken := sorted({module for module in unresolved if not (allowed and re.match(allowed, module))}):
        raise OracleError(f"import error: {', '.join(broken)}")


def require_loaded(project: Project, root: Path, loaded: Iterable[str]) -> None:
    if missing := sorted(set(project.sources(root)) - set(loaded)):
        raise OracleError(f"the project is not ready: the server has not loaded {', '.join(missing[:5])}")


@contextmanager
def _pyright(project: Project, root: Path, tool_folder: Path) -> Iterator[ReferenceServer]:
    package = tools.npm_package(tool_folder, "pyright")
    env = {"PATH": f"{tools.bare_python(tool_folder)}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    config = {"pythonVersion": PYTHON_VERSION, "pythonPlatform": "Linux", "typeCheckingMode": "off"}
    (root / "pyrightconfig.json").write_text(json.dumps({**config, "reportMissingImports": "error"}))
    report = json.loads(_check(["node", package / "index.js", "--outputjson", "--project", root], env))
    missing = (row["message"] for row in report["generalDiagnostics"] if row.get("rule") == "reportMissingImports")
    require_imports(project, (message.split('"')[1] for message in missing))
    with LspClient(["node", package / "langserver.index.js", "--stdio"], root, env=env) as client:
        client.initialize()
        client.notify("workspace/didChangeConfiguration", {"settings": {}})
        log = client.await_notification("window/logMessage", lambda log: re.match(r"Found \d+ source", log["message"]))
        if int(log["message"].split()[1]) != len(project.sources(root)):
            raise OracleError(f"the project is not ready: {log['message']}, of {len(project.sources(root))}")
        yield ReferenceServer(client, {"pyright": report["version"], "python": PYTHON_VERSION})


@contextmanager
def _tsserver(project: Project, root: Path, tool_folder: Path) -> Iterator[ReferenceServer]:
    typescript = tools.npm_package(tool_folder, "typescript")
    adapter = tools.npm_package(tool_folder, "typescript-language-server")
    report = _check(["node", typescript / "lib/tsc.js", "--noEmit", "--pretty", "false", "--project", root], {})
    require_imports(project, re.findall(r"error TS2307: Cannot find module '([^']+)'", report))
    with LspClient(["node", adapter / "lib/cli.mjs", "--stdio"], root) as client:
        tsserver = {"path": str(typescript / "lib/tsserver.js"), "useSyntaxServer": "never"}
        client.initialize({"tsserver": tsserver, "disableAutomaticTypingAcquisition": True})
        running = client.await_notification("$/typescriptVersion", bool)["version"]
        versions = {"tsserver": running, "typescript-language-server": tools.NPM["typescript-language-server"]}
        server, first = ReferenceServer(client, versions), project.sources(root)[0]
        server.open(first)
        arguments = ["projectInfo", {"file": str(root / first), "needFileNameList": True}]
        info = client.request(
            "workspace/executeCommand", {"command": "typescript.tsserverRequest", "arguments": arguments}
        )
        require_loaded(project, root, (os.path.relpath(file, root) for file in info["body"]["fileNames"]))
        yield server


@contextmanager
def _jdtls(project: Project, root: Path, tool_folder: Path) -> Iterator[ReferenceServer]:
    prefix, scratch = tools.jdtls_prefix(tool_folder), root.parent
    _write_eclipse_project(project, root)
    # Without this file jdtls asks Gradle's site for its list of versions.
    gradle_versions = scratch / "cache/tooling/gradle/versions.json"
    gradle_versions.parent.mkdir(parents=True)
    gradle_versions.write_text("[]")
    env = {"CONDA_PREFIX": str(prefix), "JAVA_HOME": str(prefix / "lib/jvm"), "XDG_CACHE_HOME": str(scratch / "cache")}
    env["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # On two cores the default pool deadlocks.
    pool = "--jvm-arg=-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"
    folders: list[str | Path] = ["-data", scratch / "data", "-configuration", scratch / "configuration"]
    with LspClient([prefix / "bin/jdtls", pool, *folders], root, env=env) as client:
        importers = {"maven": {"enabled": False}, "gradle": {"enabled": False}}
        client.initialize({"settings": {"java": {"import": importers}}})
        status = client.await_notification("language/status", lambda note: note["type"] in ("ServiceReady", "Error"))
        if status["type"] == "Error":
            raise OracleError(f"import error: {status['message']}")
        # ServiceReady comes before the index does. A full build waits for it, and finds any unresolved import.
        if client.request("java/buildWorkspace", True) != BUILD_SUCCEEDED:
            published = client.notifications("textDocument/publishDiagnostics")
            errors = [
                d["message"] for file in published for d in file["diagnostics"] if d["severity"] == SEVERITY_ERROR
            ]
            raise OracleError(f"the project does not compile: {'; '.join(errors[:5])}")
        if not any((root / "bin").rglob("*.class")):
            raise OracleError("the project is not ready: jdtls has built nothing")
        yield ReferenceServer(client, {name: tools.conda_version(prefix, name) for name in ("jdtls", "openjdk")})


def _write_eclipse_project(project: Project, root: Path) -> None:
    if missing := [jar for jar in project.jars if not Path(jar).is_file()]:
        raise OracleError(f"{project.name} needs {', '.join(missing)}")
    entries = [
        *(("src", prefix.rstrip("/")) for prefix in project.scope),
        *(("lib", jar) for jar in project.jars),
        ("con", "org.eclipse.jdt.launching.JRE_CONTAINER"),
        ("output", "bin"),
    ]
    classpath = "".join(f'<classpathentry kind="{kind}" path={quoteattr(path)}/>' for kind, path in entries)
    (root / ".classpath").write_text(f"<classpath>{classpath}</classpath>")
    (root / ".project").write_text(ECLIPSE_PROJECT)
    (root / ".settings").mkdir()
    (root / ".settings/org.eclipse.jdt.core.prefs").write_text(JAVA_LEVEL)


def _check(command: list[str | Path], env: dict[str, str]) -> str:
    """The report of a type checker, which exits with 1 or 2 merely for having found errors."""
    try:
        result = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise OracleError(f"cannot check the imports: {error}") from error
    if result.returncode and (result.returncode > 2 or not result.stdout):
        raise OracleError(f"cannot check the imports: {result.stderr or result.stdout}")
    return result.stdout
