import pytest

from tests.fixtures import check_models, check_tables

SCHEMA = """
--- prisma/schema.prisma
model Book {
  id     Int    @id
  cover  String @default("https://example.org/{x}") // @@map("wrong")
  author Author @relation(fields: [authorId], references: [id])
  loans  LoanRecord[]
  @@map("books")
}
enum Kind {
  NOVEL
  @@map("kinds")
}
--- prisma/people.prisma
model Author {
  books Book[]
}
// model Ghost {
model LoanRecord {
  book Book
  @@map(name: "loans")
}
"""


def test_models():
    check_models(SCHEMA, {"Book": "books", "Author": "Author", "LoanRecord": "loans"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db.loanRecord.count()", {"loans": "read"}),
        ("db.book.findMany({ include: { author: true, loans: false } })", {"books": "read", "Author": "read"}),
        ("db.book.findMany({ where: { OR: [{ loans: { some: {} } }] } })", {"books": "read", "loans": "read"}),
        ("db.book.update({ data: { loans: { create: [{}] } } })", {"books": "write", "loans": "write"}),
        ("db.book.create({ data: { author: { connect: { id } } } })", {"books": "write", "Author": "read"}),
        ("db.$transaction(async (tx) => tx.author.deleteMany())", {"Author": "write"}),
        ("db.$transaction([db.book.count(), db.author.create({})])", {"books": "read", "Author": "write"}),
        ("db.$queryRaw`select * from loans where id = ${id}`", {"loans": "read"}),
        ("db.$executeRaw(Prisma.sql`delete from books ${Prisma.empty}`)", {"books": "write"}),
        ("db.$extends({}).book.count()", {"books": "read"}),
        ("db.$extends({ model: { book: { lend: () => db.loanRecord.create({}) } } }).book.lend()", {"loans": "write"}),
        ('page("book", { select: { _count: { select: { loans: true } } } })', {"books": "read", "loans": "read"}),
        ("id.book.findMany()", {"books": "read"}),
        ("id.pamphlet.findMany()", {}),
        ("id.book.delete(1)", {}),
    ],
)
def test_operations(body, expected):
    check_tables(
        f"""{SCHEMA}--- db.ts
import {{ PrismaClient }} from "./generated/client"
export const db = globalThis.kept ?? new PrismaClient()
--- work.ts
import {{ Prisma }} from "@prisma/client"
import {{ db }} from "./db"
function page(model, query) {{ return db[model].findMany({{ ...query, take: 10 }}) }}
export async function wo$0rk(id) {{ await {body} }}
""",
        expected,
    )


def test_a_subclassed_client_and_a_typed_transaction():
    check_tables(
        f"""{SCHEMA}--- work.ts
import {{ Prisma, PrismaClient }} from "@prisma/client"
class Database extends PrismaClient {{}}
export class Books {{
  constructor(private readonly db: Database) {{}}
  wo$0rk(tx: Prisma.TransactionClient) {{
    tx.author.count()
    this.db.$transaction((inner) => inner.loanRecord.deleteMany())
    return this.db.book.findMany()
  }}
}}
""",
        {"books": "read", "Author": "read", "loans": "write"},
    )


def test_the_client_that_is_kept_on_the_global_object():
    check_tables(
        f"""{SCHEMA}--- work.js
import {{ PrismaClient }} from "@prisma/client"
let db
if (process.env.NODE_ENV === "production") {{
  db = new PrismaClient()
}} else {{
  if (!global.prisma) global.prisma = new PrismaClient()
  db = global.prisma
}}
export function wo$0rk() {{ return db.book.count() }}
""",
        {"books": "read"},
    )


def test_a_validator_hands_back_its_options():
    work = """--- work.ts
import { Prisma, PrismaClient } from "@prisma/client"
const include = Prisma.validator<Prisma.BookInclude>()({ loans: true })
function $0list() { new PrismaClient().book.findMany({ include }) }
"""
    check_tables(SCHEMA + work, {"books": "read", "loans": "read"})


def test_raw_sql_on_a_client_that_was_not_followed():
    check_tables("--- work.ts\nexport const wo$0rk = (db) => db.$executeRaw`delete from books`", {"books": "write"})
