"""Questions that the tests of the named boundaries share."""

from fixtures import opened
from seamline.answers.completion import path_offers
from seamline.answers.findings import findings


def found_wrong(text):
    """Each finding as its code and the text that it marks."""
    with opened(text) as fixture:
        places = ((one.code, one.location) for one in findings(fixture.workspace.analysis).findings)
        return [f"{code} {fixture.workspace.line(at.file, at.line)[at.column : at.end_column]}" for code, at in places]


def callers(text):
    with opened(text) as fixture:
        return sorted(fixture.line_of(caller.location) for caller in fixture.workspace.callers(fixture.cursor))


def offered(text):
    with opened(text) as fixture:
        found = path_offers(*fixture.workspace.locate(fixture.cursor))
        return ["".join(map(str, offer.tokens)) for offer in found.offers] if found else []


def edges(text, direction):
    with opened(text) as fixture:
        graph = fixture.workspace.trace(fixture.cursor, direction)
        names = {node.id: node.name for node in graph.nodes}
        return sorted(f"{names[edge.source]} {edge.kind} {names[edge.target]}" for edge in graph.edges)


PRISMA = """
--- prisma/schema.prisma
model Shelf {
  id Int @id
}
model Book {
  id Int @id
}
model Session {
  id Int @id
}
--- db.ts
import { PrismaClient } from "@prisma/client"
export const db = new PrismaClient()
"""
