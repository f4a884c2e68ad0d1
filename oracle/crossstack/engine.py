"""Starts the Seamline that is measured: the working tree's, or that of one of our commits."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oracle.crossstack.corpus import HERE, BenchmarkError
from oracle.lsp_client import LspClient

REPOSITORY = HERE.parent.parent
_PACKAGE_FOLDERS = ("lsp", "resolver")
_TIMEOUT_SECONDS = 1800
_START = "import json, sys; sys.path[:0] = json.loads(sys.argv.pop()); from seamline_lsp.main import main; main()"


def server_command(tree: Path = REPOSITORY) -> list[str]:
    """The tree's own packages come before any installed Seamline."""
    return [sys.executable, "-P", "-c", _START, json.dumps([str(tree / folder) for folder in _PACKAGE_FOLDERS])]


@contextmanager
def archived(revision: str, *more_folders: str) -> Iterator[tuple[str, Path]]:
    """The revision's full commit, and a scratch copy of its engine. Dependencies are this environment's."""
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(fileobj=io.BytesIO(_git("archive", commit, *_PACKAGE_FOLDERS, *more_folders))) as tar:
            tar.extractall(scratch, filter="data")
        yield commit, Path(scratch)


def _git(*arguments: str) -> bytes:
    run = subprocess.run(["git", "-C", REPOSITORY, *arguments], capture_output=True)
    if run.returncode:
        raise BenchmarkError(f"git {' '.join(arguments)}: {run.stderr.decode().strip()}")
    return run.stdout


@contextmanager
def started(command: Sequence[str], root: Path, folders: Iterable[str] = (".",)) -> Iterator[LspClient]:
    """A server with an empty cache and no settings, for a client that declares no capabilities."""
    with (
        tempfile.TemporaryDirectory() as cache,
        LspClient(command, root, env={"SEAMLINE_CACHE_DIR": cache}, timeout=_TIMEOUT_SECONDS) as client,
    ):
        opened = [{"uri": (client.root / name).as_uri(), "name": (client.root / name).name} for name in folders]
        workspace = {"rootUri": opened[0]["uri"], "workspaceFolders": opened}
        client.request("initialize", {"processId": os.getpid(), "capabilities": {}, **workspace})
        client.notify("initialized", {})
        yield client


def wait_until_ready(client: LspClient) -> None:
    client.poll("seamline/status", lambda status: status["state"] == "ready")
