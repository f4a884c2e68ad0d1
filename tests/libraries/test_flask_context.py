import pytest

from fixtures import check_tables

PROJECT = """
--- app.py
from flask import Flask, g
from flask_login import LoginManager, current_user
from flask_sqlalchemy import SQLAlchemy
app, db, login = Flask(__name__), SQLAlchemy(), LoginManager()
class User(db.Model):
    name = db.Column(db.String)
class Team(db.Model):
    name = db.Column(db.String)
@login.user_loader
def load_user(key):
    return db.session.get(User, key)
@app.before_request
def find_team():
    g.team = Team.query.first()
@app.post("/rename")
def re$0name():
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("g.team.name = 'x'", {"team": "write"}),
        ("current_user.name = 'x'", {"user": "read-write"}),
        ("g.other.name = 'x'", {}),
    ],
)
def test_objects_from_the_context(body, expected):
    check_tables(f"{PROJECT}    {body}\n", expected)


def test_the_signed_in_user_is_marked_as_injected():
    answer = check_tables(PROJECT + "    return current_user.name\n", {"user": "read"})
    assert answer.tables[0].injected
