from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Header, HTTPException
from sqlalchemy import create_engine, select
from sqlalchemy.orm import Session

from bookshop.models import Account

engine = create_engine("sqlite:///bookshop.db")


def open_session() -> Iterator[Session]:
    with Session(engine) as session, session.begin():
        yield session


Database = Annotated[Session, Depends(open_session)]


def signed_in(session: Database, token: Annotated[str, Header()]) -> Account:
    account = session.scalar(select(Account).where(Account.token == token))
    if account is None:
        raise HTTPException(401)
    return account


SignedIn = Annotated[Account, Depends(signed_in)]
