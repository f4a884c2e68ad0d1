"""`python -m oracle.agents.measure CHECKOUT`: calls and characters for each question, as a Markdown table."""

import argparse
import asyncio
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def _by_tools(client: Client, calls: list[dict[str, Any]]) -> list[str]:
    outputs = []
    for call in calls:
        result = await client.call_tool(call["name"], {key: value for key, value in call.items() if key != "name"})
        outputs.append("".join(block.text for block in result.content if isinstance(block, TextContent)))
        if result.is_error:
            raise RuntimeError(outputs[-1])
    return outputs


def _by_shell(root: Path, commands: list[str]) -> list[str]:
    return [
        subprocess.run(command, shell=True, cwd=root, stdout=subprocess.PIPE, encoding="utf-8").stdout
        for command in commands
    ]


async def measure(root: Path) -> list[str]:
    """Prints the table, and returns the facts that a side failed to show."""
    questions = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))["question"]
    command = str(Path(sys.executable).with_name("seamline"))
    server = StdioServerParameters(command=command, args=["mcp", "--root", str(root)], env=dict(os.environ))
    rows, missed = [], []
    print("| question | MCP calls | characters | grep calls | characters |\n| --- | --: | --: | --: | --: |")
    async with Client(server) as client:
        for question in questions:
            sides = {"MCP": await _by_tools(client, question["tools"]), "grep": _by_shell(root, question["shell"])}
            rows.append([size for outputs in sides.values() for size in (len(outputs), sum(map(len, outputs)))])
            _print_row(question["text"], rows[-1])
            for side, outputs in sides.items():
                lacking = (fact for fact in question["facts"] if fact not in "".join(outputs))
                missed += [f"{side} lacks `{fact}`: {question['text']}" for fact in lacking]
        _print_row("**all**", [sum(column) for column in zip(*rows, strict=True)])
        listing = (await client.list_tools()).model_dump_json(exclude_none=True, by_alias=True)
    print(f"\nThe list of tools takes {len(listing):,} characters.")
    return missed


def _print_row(title: str, figures: list[int]) -> None:
    print(f"| {title} | " + " | ".join(f"{figure:,}" for figure in figures) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the application, at the commit that questions.toml names")
    if missed := asyncio.run(measure(parser.parse_args().checkout.resolve())):
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
