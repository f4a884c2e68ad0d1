"""Copied commands work: they are sent to the example, which runs on a loopback port that the test opens."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from fixtures import opened
from seamline.answers.fields.curl import curl_command
from seamline.answers.requests_shown import curl_at
from seamline.boundaries.http.routes import route_table
from seamline.workspace import Workspace

BOOKSHOP = Path(__file__).parents[2] / "examples/bookshop"
SERVE = """
import socket, sys, uvicorn
from bookshop import dependencies, main, models
models.Base.metadata.create_all(dependencies.engine)
with dependencies.Session(dependencies.engine) as session, session.begin():
    session.add_all([models.Book(id=1, title="Emma", stock=2), models.Account(id=1, token="secret")])
uvicorn.Server(uvicorn.Config(main.app, log_level="error")).run([socket.socket(fileno=int(sys.argv[1]))])
"""


@pytest.fixture
def origin(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-B", "-c", SERVE, str(listener.fileno())]
        environment = os.environ | {"PYTHONPATH": str(BOOKSHOP / "server")}
        with subprocess.Popen(command, cwd=tmp_path, env=environment, pass_fds=[listener.fileno()]) as server:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            server.terminate()


@pytest.mark.skipif(not shutil.which("curl") or os.name == "nt", reason="needs curl and a POSIX shell")
def test_the_examples_routes_accept_their_commands(origin, tmp_path):
    with closing(Workspace([BOOKSHOP.resolve().as_posix()])) as workspace:
        handlers = {row.method: row.location for row in workspace.routes().routes}
        statuses = []
        for place in (handlers[method] for method in ("GET", "POST", "DELETE")):
            offset = workspace.analysis.files.lines(place.file).offset(place.line, place.column)
            [command] = curl_at(workspace.analysis, place.file, offset, origin).commands
            sent = f"{command} --noproxy '*' -m 60 -s -o /dev/null -w '%{{http_code}}'"
            environment = os.environ | {"HEADER_TOKEN": "secret"}
            statuses.append(subprocess.run(["sh", "-c", sent], env=environment, capture_output=True, text=True).stdout)
    assert statuses == ["200", "201", "204"]
    with closing(sqlite3.connect(tmp_path / "bookshop.db")) as database:
        assert database.execute("select book_id from orders").fetchall() == [(1,)]


def test_encodings_credentials_and_the_port():
    text = """
    --- main.py
    from typing import Literal
    from uuid import UUID
    import uvicorn
    from fastapi import Depends, FastAPI, Form, Header, UploadFile
    from fastapi.security import HTTPBearer
    app = FastAPI()
    @app.get("/café/{key}")
    def find(key: UUID, order: Literal["a b", "c"], page: int = 1, user=Depends(HTTPBearer())): ...
    @app.post("/login")
    def login(user: str = Form(), odd: str = Header(alias="$(it's)")): ...
    @app.post("/photos")
    def upload(photo: UploadFile, size: int = Form()): ...
    uvicorn.run(app, port=9100)
    """
    with opened(text) as fixture:
        analysis = fixture.workspace.analysis
        commands = [curl_command(analysis, route, route.methods[0], None) for route in route_table(analysis).routes]
    assert commands == [
        """curl -H 'Authorization: Bearer '"$TOKEN" """
        "'http://localhost:9100/caf%C3%A9/3fa85f64-5717-4562-b3fc-2c963f66afa6?order=a+b'",
        """curl -X POST -H '$(it'"'"'s): '"$HEADER___IT_S_" --data-raw user=example http://localhost:9100/login""",
        "curl -X POST --form photo=@FILE --form-string size=1 http://localhost:9100/photos",
    ]
