"""The tools of `seamline mcp`. Their docstrings are what an agent reads."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from inspect import getdoc
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import Field

from seamline import __version__
from seamline.cli.impact_summary import SectionKey
from seamline.cli.inputs import InputError
from seamline.cli.mcp_answers import Answers
from seamline.cli.mcp_text import Result
from seamline.cli.mcp_workspace import LiveWorkspace

_INSTRUCTIONS = (
    "Seamline follows a web request from client code to its handler and its database tables, across TypeScript, "
    "JavaScript, Python and Java, without running anything. It sees files as they are on disk at each call. "
    "The first call on a large repository can take a while."
)
_PLACE = "FILE:NAME (a function, class or Class.method), FILE:LINE:TEXT (some text on that line) or FILE:LINE:COL"

Place = Annotated[str, Field(description=_PLACE)]
PlaceOrUrl = Annotated[str, Field(description=f"A URL such as `GET /api/books/42`, or {_PLACE}")]
Words = Annotated[str, Field(description="Keep the lines that hold all these words")]
Revision = Annotated[str | None, Field(description="A git revision, such as `HEAD`")]
Offset = Annotated[int, Field(ge=0)]


class _Tools:
    def __init__(self, workspace: LiveWorkspace) -> None:
        self._workspace = workspace

    async def _page(self, question: Callable[[Answers], Result], offset: int) -> str:
        try:
            return await self._workspace.ask(lambda workspace: question(Answers(workspace)).page(offset))
        except InputError as error:
            raise ToolError(str(error)) from error

    async def handler(self, at: PlaceOrUrl, offset: Offset = 0) -> str:
        """Find the server handler for a URL, or for client code (a request call, its URL, or a call of a function
        that sends it). Follows base URLs, wrappers, router prefixes and proxies, which text search cannot."""
        return await self._page(lambda answers: answers.handler(at), offset)

    async def tables(self, at: PlaceOrUrl, offset: Offset = 0) -> str:
        """List the database tables that a URL, a client request, a handler or any function reads or writes,
        through everything that it calls."""
        return await self._page(lambda answers: answers.tables(at), offset)

    async def trace(
        self,
        subject: Annotated[str, Field(description=f"A table's name, a URL, or {_PLACE}")],
        direction: Literal["down", "up"] | None = None,
        with_tests: bool = False,
        offset: Offset = 0,
    ) -> str:
        """Draw the call tree between components, handlers and tables. From a place: down to its tables (default),
        or up to the routes and clients that reach it. From a table: up. From a URL: both ways."""
        return await self._page(lambda answers: answers.trace(subject, direction, with_tests), offset)

    async def references(self, at: Place, offset: Offset = 0) -> str:
        """Find the uses of a name, leaving out namesakes. A handler's include the client code that requests it."""
        return await self._page(lambda answers: answers.references(at), offset)

    async def field(
        self,
        subject: Annotated[str, Field(description=f"`table.column`, `Model.field`, or {_PLACE}")],
        offset: Offset = 0,
    ) -> str:
        """List every place of a field: its database column, the server's schemas and uses, and the client's types
        and uses. Use it before renaming or removing a field."""
        return await self._page(lambda answers: answers.field(subject), offset)

    async def routes(self, containing: Words = "", offset: Offset = 0) -> str:
        """List the HTTP routes with their full paths and handlers."""
        return await self._page(lambda answers: answers.routes(containing), offset)

    async def models(self, containing: Words = "", offset: Offset = 0) -> str:
        """List the database tables with the ORM models that map them."""
        return await self._page(lambda answers: answers.models(containing), offset)

    async def check(self, since: Revision = None, containing: Words = "", offset: Offset = 0) -> str:
        """Report client requests that no route serves or that use the wrong method, and shadowed routes.
        Use it after changing a route or a request. With `since`, only what that revision did not have."""
        return await self._page(lambda answers: answers.check(since, containing), offset)

    async def unused(self, only: Literal["routes", "tables", "declarations"] | None = None, offset: Offset = 0) -> str:
        """List routes that no client in the workspace calls, tables that no code touches, and declarations
        that nothing refers to. These are leads to verify, not proof."""
        return await self._page(lambda answers: answers.unused(only), offset)

    async def extension_points(self, limit: Annotated[int, Field(ge=1)] = 10, offset: Offset = 0) -> str:
        """Rank what users of this package are meant to subclass, implement or register with, with evidence."""
        return await self._page(lambda answers: answers.extension_points(limit), offset)

    async def impact(
        self,
        subject: Annotated[str | None, Field(description=f"A table's or definition's name, a URL, or {_PLACE}")] = None,
        since: Annotated[str | None, Field(description="Instead: a git revision, such as `HEAD`")] = None,
        writes_only: bool = False,
        only: Annotated[SectionKey | None, Field(description="List this part alone, in full")] = None,
        containing: Words = "",
        offset: Offset = 0,
    ) -> str:
        """List the routes, client requests, components and tables that changing something affects. With `since`,
        for all edits since that revision, with the removed routes that a client still calls."""
        return await self._page(lambda answers: answers.impact(subject, since, writes_only, only, containing), offset)

    def all(self) -> list[Callable[..., Awaitable[str]]]:
        return [
            self.handler, self.tables, self.trace, self.references, self.routes, self.models, self.check,
            self.unused, self.extension_points, self.impact, self.field,
        ]  # fmt: skip


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, and the tool then answers some other question."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for known in (tool.input_schema["properties"] for tool in await self.list_tools() if tool.name == name):
            if unknown := [f"`{argument}`" for argument in arguments if argument not in known]:
                raise ToolError(f"`{name}` has no argument {', '.join(unknown)} (known: {', '.join(known)})")
        return await super().call_tool(name, arguments, context)


def serve(roots: Sequence[str]) -> None:
    """Until the client closes our input."""
    server = _StrictServer("seamline", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    with closing(LiveWorkspace(roots)) as workspace:
        for tool in _Tools(workspace).all():
            description = " ".join((getdoc(tool) or "").split())
            server.add_tool(tool, description=description, annotations=read_only, structured_output=False)
        server.run("stdio")
