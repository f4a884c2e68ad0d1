"""`mcp`."""

from __future__ import annotations

from importlib.util import find_spec

import typer

from seamline.cli.inputs import InputError, absolute_roots
from seamline.cli.options import Roots

app = typer.Typer()


@app.command()
def mcp(roots: Roots = None) -> None:
    """Serve these answers to a coding agent, over the Model Context Protocol on stdio."""
    folders = absolute_roots(roots)
    if find_spec("mcp") is None:
        raise InputError("this command needs the optional extra `mcp`: install '/path/to/seamline[mcp]'")
    from seamline.cli.mcp_server import serve

    serve(folders)
