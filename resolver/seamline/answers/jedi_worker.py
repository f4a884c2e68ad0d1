"""The child process that asks jedi. It reads one `Request`, and prints a line for each question as it goes."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Callable

import msgspec

Position = tuple[str, int, int]  # a file, a 0-based line, and a column in code points


class Request(msgspec.Struct, frozen=True):
    root: str
    import_roots: tuple[str, ...]
    buffers: dict[str, str]
    questions: tuple[Position, ...]


def main() -> None:
    import jedi

    request = msgspec.json.decode(sys.stdin.buffer.read(), type=Request)
    jedi.settings.cache_directory = sys.argv[1]
    jedi.settings.auto_import_modules = []  # these it would import, and so run
    jedi.settings.dynamic_params = False  # guessing a parameter from its callers searches the whole project
    _read_buffers_first(request.buffers)
    # The workspace stays off this process's own path, and no virtual environment is looked for.
    standard = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib") + "/lib-dynload"]
    project = jedi.Project(request.root, sys_path=standard, smart_sys_path=False, added_sys_path=request.import_roots)
    environment = jedi.InterpreterEnvironment()
    for file, line, column in request.questions:
        try:
            script = jedi.Script(request.buffers.get(file), path=file, project=project, environment=environment)
            names = script.goto(line + 1, column, follow_imports=True)
            found = [(str(name.module_path), (name.line or 0) - 1, name.column or 0) for name in names]
        except Exception:  # jedi fails in many ways on odd code, and that only leaves one question open
            found = []
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
        sys.stdout.buffer.flush()


def _read_buffers_first(buffers: dict[str, str]) -> None:
    """jedi takes unsaved text for one file only, and reads every other through parso."""
    from parso.file_io import FileIO, KnownContentFileIO

    def override(cls: type, method: str, for_buffer: Callable[[str], bytes | None]) -> None:
        for_disk = getattr(cls, method)
        setattr(cls, method, lambda file: for_buffer(path) if (path := str(file.path)) in buffers else for_disk(file))

    override(FileIO, "read", lambda path: buffers[path].encode())
    override(KnownContentFileIO, "read", lambda path: buffers[path].encode())
    override(FileIO, "get_last_modified", lambda _: None)  # with no time, parso's cache is not used


if __name__ == "__main__":
    main()
