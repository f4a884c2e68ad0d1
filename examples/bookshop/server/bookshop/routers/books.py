from fastapi import APIRouter

from bookshop import catalogue
from bookshop.dependencies import Database, SignedIn

router = APIRouter(prefix="/books")


@router.get("")
def list_books(session: Database):
    return catalogue.in_stock(session)


@router.delete("/{book_id}", status_code=204)
def remove_book(book_id: int, session: Database, account: SignedIn):
    catalogue.withdraw(session, book_id)
