"""The `seamline` command."""

from __future__ import annotations

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from seamline import __version__
from seamline.cli import commands
from seamline.cli.inputs import InputError
from seamline.cli.output import warn


def _show_version(asked: bool) -> None:
    if asked:
        print(f"seamline {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Follow a web request from the client to its handler and its tables, without running any code."""


def main() -> None:
    app = typer.Typer(
        callback=_overview,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(import_module(module.name).app)
    try:
        app(prog_name="seamline")
    except InputError as error:
        warn(str(error), "error")
        sys.exit(2)
