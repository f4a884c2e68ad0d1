import pytest

from fixtures import check_models, check_tables

ENTITIES = """
--- pom.xml
<project>org.springframework.boot</project>
--- Entities.java
import jakarta.persistence.*; import java.util.*;
@Entity @Table(name = "Authors") class Author { @Id Long id; String name; }
@Entity class Tag { @Id Long id; }
@Entity @lombok.Data class PaperBook {
  @Id Long id; String title;
  @ManyToOne(fetch = FetchType.LAZY) Author author;
  @ManyToMany Set<Tag> tags;
}
@Entity class Atlas extends PaperBook { }
--- Books.java
import java.util.*; import org.springframework.data.jpa.repository.*;
interface Books extends JpaRepository<PaperBook, Long> {
  List<PaperBook> findByAuthorName(String name);
  List<PaperBook> findByAuthorId(Long id);
  @Query("select b from PaperBook b left join fetch b.tags t where b.title = 'from Author'") List<PaperBook> tagged();
  @Modifying @Query("update Author a set a.name = :name") void rename(String name);
  @Query(value = "select * from shelf", nativeQuery = true) List<Object> raw();
}
abstract class Crud<T, R extends JpaRepository<T, Long>> {
  R repository; jakarta.persistence.EntityManager manager;
  void drop(Long id) { repository.deleteById(id); }
  void keep(T one) { manager.persist(one); }
}
interface Authors extends JpaRepository<Author, Long> { }
class AuthorCrud extends Crud<Author, Authors> { }
"""
ROOT = "em.getCriteriaBuilder().createQuery(PaperBook.class).from(PaperBook.class)"
SELECT = "new JPAQueryFactory(em).selectFrom(QPaperBook.paperBook)"
READ_AUTHOR = {"paper_book": "read", "authors": "read"}
READ_TAGS = {"paper_book": "read", "paper_book_tags": "read", "tag": "read"}


def test_spring_boot_names_tables_in_snake_case():
    check_models(ENTITIES, {"Author": "authors", "Tag": "tag", "PaperBook": "paper_book", "Atlas": "paper_book"})


def test_hibernate_alone_keeps_names():
    check_models(
        """
        --- Entities.java
        import javax.persistence.*;
        @Entity @Inheritance(strategy = InheritanceType.JOINED) class PaperBook { }
        @Entity @Table(name = "ATLASES") class Atlas extends PaperBook { }
        @MappedSuperclass class Base { }
        """,
        {"PaperBook": "PaperBook", "Atlas": "ATLASES"},
    )


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("books.findByAuthorName(name)", {"paper_book": "read", "authors": "read"}),
        ("books.findByAuthorId(1L)", {"paper_book": "read"}),
        ("books.tagged()", READ_TAGS),
        ("books.rename(name)", {"authors": "write"}),
        ("books.raw()", {"shelf": "read"}),
        ("books.findById(1L).map(PaperBook::getTags)", READ_TAGS),
        ("books.findById(1L).ifPresent(book -> book.setTitle(name))", {"paper_book": "read-write"}),
        ("new PaperBook().setTitle(name)", {}),
        ("crud.drop(1L)", {"authors": "write"}),
        ("crud.keep(Library.unknown())", {"authors": "write"}),
        ('em.createQuery("from " + Tag.class.getSimpleName())', {"tag": "read"}),
        ('em.getCriteriaBuilder().createQuery(PaperBook.class).from(PaperBook.class).join("tags")', READ_TAGS),
        ("new JPAQueryFactory(em).selectFrom(QPaperBook.paperBook).join(QPaperBook.paperBook.tags)", READ_TAGS),
        ("new JPAQueryFactory(em).delete(QTag.tag)", {"tag": "write"}),
        ("books.getReferenceById(1L)", {}),
        ("books.getReferenceById(1L).getTitle()", {"paper_book": "read"}),
        ("em.getReference(PaperBook.class, 1L)", {}),
        ("em.getReference(PaperBook.class, 1L).getTitle()", {"paper_book": "read"}),
        ('em.createQuery("select b.author from PaperBook b")', READ_AUTHOR),
        ('em.createQuery("select b.title from PaperBook b")', {"paper_book": "read"}),
        (
            'em.createQuery("select a from PaperBook b join b.author a").getSingleResult().name = name',
            {"paper_book": "read", "authors": "read-write"},
        ),
        (f'{ROOT}.get("author").get("name")', READ_AUTHOR),
        (f'{ROOT}.get("author").get("id")', {"paper_book": "read"}),
        (f"{SELECT}.where(QPaperBook.paperBook.author.name.eq(name))", READ_AUTHOR),
        (f"{SELECT}.where(QPaperBook.paperBook.author.id.eq(1L))", {"paper_book": "read"}),
        (f"{SELECT}.where(QPaperBook.paperBook.author.isNull())", {"paper_book": "read"}),
        (f"{SELECT}.select(QPaperBook.paperBook.author)", READ_AUTHOR),
        (f"{SELECT}.select(Projections.bean(Row.class, QPaperBook.paperBook.author.name))", READ_AUTHOR),
        (f'QPaperBook other = new QPaperBook("other"); {SELECT}.join(other.author)', READ_AUTHOR),
        ('jdbc.update(String.format("delete from %s", "loan"))', {"loan": "write"}),
        ('jdbc.query(new StringBuilder("select * ").append("from fine").toString(), name)', {"fine": "read"}),
        ('Map.of("a", "select * from fine").get(name)', {}),
    ],
)
def test_reads_and_writes(statement, expected):
    service = f"""--- Service.java
import java.util.*; import jakarta.persistence.*; import com.querydsl.jpa.impl.*;
import org.springframework.jdbc.core.*;
class Service {{
  Books books; AuthorCrud crud; EntityManager em; JdbcTemplate jdbc;
  void r$0un(String name) {{ {statement}; }}
}}
"""
    check_tables(ENTITIES + service, expected)


@pytest.mark.parametrize(
    ("statement", "direct", "implicit"),
    [
        ("loans.findById(1L)", ["Loan"], ["Reader", "Town"]),
        ("loans.count()", ["Loan"], []),
        ('towns.findAll(Sort.by("name"))', ["Town"], []),
        ('towns.findAll(PageRequest.of(0, 5, Sort.by("id").and(Sort.by("mayor.name"))))', ["Town"], ["Reader"]),
        ('towns.findByName("x", Sort.by(Sort.Order.desc("mayor.name")))', ["Town"], ["Reader"]),
    ],
)
def test_eager_associations_and_sorts_add_implicit_tables(statement, direct, implicit):
    source = f"""--- Desk.java
import jakarta.persistence.*; import org.springframework.data.domain.*;
import org.springframework.data.jpa.repository.JpaRepository;
@Entity class Town {{ @Id Long id; String name; @OneToOne(fetch = FetchType.LAZY) Reader mayor; }}
@Entity class Reader {{ @Id Long id; String name; @ManyToOne Town town; }}
@Entity class Loan {{ @Id Long id; @ManyToOne Reader reader; }}
interface Loans extends JpaRepository<Loan, Long> {{ }}
interface Towns extends JpaRepository<Town, Long> {{ Object findByName(String name, Sort sort); }}
class Desk {{ Loans loans; Towns towns; void r$0un() {{ {statement}; }} }}
"""
    answer = check_tables(source, dict.fromkeys(direct + implicit, "read"))
    assert [table.implicit for table in answer.tables] == [False] * len(direct) + [True] * len(implicit)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("cards.findById(1L)", {"Card": "read", "card_photo": "read", "fine": "read", "Town": "read"}),
        ("cards.save(new Card())", {"Card": "write", "card_photo": "write"}),
        ("towns.count(Specification.where(named()).and(governed()))", {"Town": "read", "Mayor": "read"}),
        ("towns.count(governed().or(named()))", {"Town": "read", "Mayor": "read"}),
        ("towns.count(named().or(named()))", {"Town": "read"}),
    ],
)
def test_further_tables_of_an_entity_and_composed_specifications(statement, expected):
    source = f"""--- Desk.java
import jakarta.persistence.*; import org.springframework.data.jpa.domain.Specification;
import org.springframework.data.jpa.repository.*; import org.springframework.data.repository.RepositoryDefinition;
@Entity class Mayor {{ @Id Long id; }}
@Entity class Town {{ @Id Long id; @OneToOne(fetch = FetchType.LAZY) Mayor mayor; }}
@Embeddable class Address {{ @ManyToOne Town town; }}
@Entity @SecondaryTable(name = "card_photo") class Card {{
  @Id Long id; @Embedded Address address;
  @org.hibernate.annotations.Formula("(select sum(due) from fine f where f.card = id)") int due;
}}
@RepositoryDefinition(domainClass = Card.class, idClass = Long.class)
interface Cards {{ Card findById(Long id); Card save(Card card); }}
interface Towns extends JpaRepository<Town, Long>, JpaSpecificationExecutor<Town> {{ }}
class Desk {{
  Cards cards; Towns towns;
  static Specification<Town> named() {{ return (root, query, builder) -> root.get("id").isNotNull(); }}
  static Specification<Town> governed() {{ return (root, query, builder) -> root.join("mayor").isNotNull(); }}
  void r$0un() {{ {statement}; }}
}}
"""
    check_tables(source, expected)


@pytest.mark.parametrize(("version", "table"), [("2.7.0", "oauth2client"), ("4.0.0", "oauth2_client")])
def test_a_digit_ends_a_word_only_in_the_newer_strategy(version, table):
    source = f"""--- build.gradle
plugins {{ id 'org.springframework.boot' version '{version}' }}
--- Client.java
import jakarta.persistence.*;
@Entity class OAuth2Client {{ @Id Long id; }}
"""
    check_models(source, {"OAuth2Client": table})


def test_an_embeddable_needs_no_annotation_and_the_default_fetch_type_is_eager():
    source = """--- Desk.java
import jakarta.persistence.*;
@Entity class Town { @Id Long id; }
@Entity class Shelf { @Id Long id; }
@Embeddable class Address { @ManyToOne(fetch = FetchType.DEFAULT) Town town; }
@Embeddable class Visit { @ManyToOne Shelf shelf; }
@Entity class Reader { @Id Long id; Address address; transient Visit visit; }
class Desk { EntityManager manager; void r$0un() { manager.find(Reader.class, 1L); } }
"""
    check_tables(source, {"Reader": "read", "Town": "read"})
