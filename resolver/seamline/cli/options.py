"""The options and arguments that commands share."""

from __future__ import annotations

from typing import Annotated

import typer

Roots = Annotated[
    list[str] | None,
    typer.Option("--root", metavar="DIR", help="A folder of the workspace. May be repeated. [default: .]"),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON.")]
WithEvidence = Annotated[bool, typer.Option("--evidence", help="Show the evidence for each step.")]
At = Annotated[
    str,
    typer.Argument(metavar="FILE:LINE:COL", help="Lines and columns count from 1. Also FILE:NAME or FILE:LINE:TEXT."),
]
