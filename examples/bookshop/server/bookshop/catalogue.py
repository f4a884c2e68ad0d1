from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bookshop.models import Book


def in_stock(session: Session) -> list[Book]:
    return list(session.scalars(select(Book).where(Book.stock > 0)))


def withdraw(session: Session, book_id: int) -> None:
    session.execute(delete(Book).where(Book.id == book_id))
