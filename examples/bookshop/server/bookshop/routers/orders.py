from typing import Annotated

from fastapi import APIRouter, Body, HTTPException

from bookshop.dependencies import Database, SignedIn
from bookshop.models import Book, Order

router = APIRouter(prefix="/orders")


@router.post("", status_code=201)
def place_order(book_id: Annotated[int, Body(embed=True)], session: Database, account: SignedIn):
    book = session.get(Book, book_id)
    if book is None or book.stock == 0:
        raise HTTPException(409, "Sold out")
    book.stock -= 1
    session.add(Order(book_id=book.id, account_id=account.id))
