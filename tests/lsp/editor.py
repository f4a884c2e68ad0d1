"""A real LSP client with an editor's habits, and a small application to use it on."""

import os

from oracle.lsp_client import LspClient

SHOP = """
--- api/models.py
from sqlalchemy import Column, Integer
from sqlalchemy.orm import declarative_base

Base = declarative_base()

class Book(Base):
    __tablename__ = "books"
    id = Column(Integer, primary_key=True)
--- api/main.py
from fastapi import APIRouter, FastAPI
from sqlalchemy import select, text
from sqlalchemy.orm import Session
from models import Book

app = FastAPI()
router = APIRouter(prefix="/api")

def load(session: Session, id):
    return session.scalar(select(Book))

@router.get("/books")
def list_books(session: Session):
    return session.execute(text("select id from books"))

@router.get("/books/{id}")
def read_book(id: int, session: Session):
    return load(session, id)

@router.delete("/books/{id}")
def delete_book(id: int, session: Session):
    session.delete(session.get(Book, id))

app.include_router(router)
--- web/books.ts
export function listBooks() {
  return fetch("/api/books")
}
export function deleteBook(id: number) {
  return fetch(`/api/books/${id}`, { method: "DELETE" })
}
export function clear(first: number) {
  return deleteBook(first)
}
"""


LITERAL_ACTIONS = {"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}}


class Editor(LspClient):
    def __init__(self, command, root, env=None):
        self.asked = []
        self.configuration = None
        self._edits = {}
        super().__init__(command, root, env=env, timeout=60)
        self.root = root

    def begin(self, **params):
        defaults = {"processId": os.getpid(), "rootUri": self.root.as_uri(), "capabilities": {}}
        self.capabilities = self.request("initialize", defaults | params)["capabilities"]
        self.notify("initialized", {})

    def uri(self, file):
        return (self.root / file).as_uri()

    def document(self, file):
        return {"textDocument": {"uri": self.uri(file)}}

    def text(self, file):
        return self._edits.get(file) or super().text(file)

    def at(self, file, mark):
        """`mark` is text of the file, with `|` for the cursor."""
        text = self.text(file)
        before = text[: text.index(mark.replace("|", "")) + mark.index("|")].split("\n")
        return self.position(file, len(before), len(before[-1]) + 1)

    def replace(self, file, old, new):
        """An unsaved edit."""
        if file not in self._edits:
            self.open(file, "any")
        assert old in self.text(file)
        self._edits[file] = self.text(file).replace(old, new)
        document = {"uri": self.uri(file), "version": 2}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": self.text(file)}]})

    def places(self, locations):
        return [self.place(location) for location in locations or ()]

    def routes(self):
        return [f"{row['method']} {row['path']}" for row in self.request("seamline/routes")["routes"]]

    def post(self, method, params=None, **fields):
        """Send a request without waiting. Returns its id."""
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params, **fields})
        return number

    def reply(self, number):
        return self._await(lambda: self._replies.pop(number, None), f"reply to request {number}", self.timeout)

    def await_diagnostics(self, file, count):
        """Until the latest that were published for the file are so many."""

        def latest():
            sent = [
                one for one in self.notifications("textDocument/publishDiagnostics") if one["uri"] == self.uri(file)
            ]
            return sent[-1] if sent and len(sent[-1]["diagnostics"]) == count else None

        return self._await(latest, f"{count} diagnostics", self.timeout)["diagnostics"]

    def _receive(self, message):
        if "method" in message and "id" in message:
            self.asked.append(message)
        if message.get("method") == "workspace/configuration":
            self._send({"id": message["id"], "result": [self.configuration]})
        else:
            super()._receive(message)
