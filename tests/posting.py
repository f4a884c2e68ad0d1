"""A client that posts a book, for tests of what servers take and return."""

POST = """
--- web/post.js
export const post = (url, body) => fetch(url, { method: "POST", body: JSON.stringify(body) }).then((r) => r.json())
--- web/books.js
import { post } from "./post"
"""
BROKEN = """\
export async function add() {
  const book = await post("/api/books", { name: "a" }) // <- unknown name <- missing title
  return [book.id, book.year] // <- absent year
}
export const right = () => post("/api/books", { title: "a", note: "b" })
"""
UNREPORTED = """\
export async function add() {
  const book = await post("/api/books", { name: "a" })
  return [book.id, book.year]
}
"""
