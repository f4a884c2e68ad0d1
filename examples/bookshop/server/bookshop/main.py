from fastapi import FastAPI

from bookshop.routers import books, orders

API_PREFIX = "/api"

app = FastAPI(title="Bookshop")
app.include_router(books.router, prefix=API_PREFIX)
app.include_router(orders.router, prefix=API_PREFIX)
