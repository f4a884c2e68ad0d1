import pytest

from tests.fixtures import check_models, check_tables

ENTITIES = """
--- entities.ts
import { BaseEntity, ChildEntity, Entity, EntitySchema, ManyToOne, OneToMany } from "typeorm"
@Entity("books")
export class Book {
  @ManyToOne(() => ISBNAgency) agency: ISBNAgency
  @OneToMany("LoanRecord", (loan) => loan.book) loans: LoanRecord[]
}
@ChildEntity()
export class Atlas extends Book {}
@Entity()
export class ISBNAgency extends BaseEntity {}
@Entity({ name: "loans" })
export class LoanRecord {
  @ManyToOne(() => Book, { eager: true }) book: Book
}
export const Shelf = new EntitySchema({ name: "WallShelf" })
export class Draft extends Book {}
"""
IMPORTS = """--- work.ts
import { DataSource, EntityRepository, Repository } from "typeorm"
import { InjectRepository } from "@nestjs/typeorm"
import { Book, ISBNAgency, LoanRecord, Shelf } from "./entities"
"""


def test_models():
    check_models(
        ENTITIES + '--- other.ts\nimport { Entity } from "a-game-engine"\n@Entity() class Player {}',
        {
            "Book": "books",
            "Atlas": "books",
            "ISBNAgency": "isbn_agency",
            "LoanRecord": "loans",
            "WallShelf": "wall_shelf",
        },
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("this.books.create({})", {}),
        ("this.books.save(given)", {"books": "write"}),
        ('this.books.find({ relations: ["loans"] })', {"books": "read", "loans": "read"}),
        ("this.books.findOne({ relations: { agency: true } })", {"books": "read", "isbn_agency": "read"}),
        ("this.source.getRepository(LoanRecord).find()", {"loans": "read", "books": "read"}),
        ("this.source.getRepository(Shelf).count()", {"wall_shelf": "read"}),
        ("this.source.transaction((manager) => manager.save([new LoanRecord()]))", {"loans": "write"}),
        ('this.books.manager.query("delete from loans")', {"loans": "write"}),
        ("(await ISBNAgency.findOneBy({})).remove()", {"isbn_agency": "read-write"}),
        (
            'this.source.createQueryBuilder(LoanRecord, "l").leftJoin("l.book", "b")'
            '.innerJoin("b.agency", "a").getMany()',
            {"loans": "read", "books": "read", "isbn_agency": "read"},
        ),
        ('this.books.createQueryBuilder().delete().where("id = 1").execute()', {"books": "write"}),
        ("this.books.createQueryBuilder().insert().into(LoanRecord).values([]).execute()", {"loans": "write"}),
        ("this.books.extend({ recent() { return this.find() } }).recent()", {"books": "read"}),
        ("given.find()", {}),
    ],
)
def test_operations(body, expected):
    check_tables(
        f"""{ENTITIES}{IMPORTS}export class Service {{
  constructor(@InjectRepository(Book) private books: Repository<Book>, private source: DataSource) {{}}
  async wo$0rk(given) {{ await {body} }}
}}""",
        expected,
    )


@pytest.mark.parametrize(
    "declared",
    [
        "class Books extends Repository<Book> { all() { return this.find() } }",
        "class Books extends Base<Book> { constructor(source: DataSource) { super(Book, source.manager) } }",
        "class Books extends Crud<Book> { constructor(books: Repository<Book>) { super(books) } }",
    ],
)
def test_custom_repositories(declared):
    check_tables(
        f"""{ENTITIES}{IMPORTS}class Base<T> extends Repository<T> {{ all() {{ return this.find() }} }}
class Crud<T> {{
  constructor(protected rows: Repository<T>) {{}}
  all() {{ return this.rows.find() }}
}}
{declared}
export function wo$0rk(books: Books) {{ return books.all() }}""",
        {"books": "read"},
    )
