import pytest

from fixtures import check_tables

ENTITIES = """
--- pom.xml
<project>org.springframework.boot</project>
--- Entities.java
import jakarta.persistence.*; import java.util.*;
import io.quarkus.hibernate.orm.panache.*;
@Entity class Author { @Id Long id; String name; }
@Entity class Tag { @Id Long id; }
@NamedQueries({
  @NamedQuery(name = "Book.written", query = "select b from Book b join b.author a"),
  @NamedQuery(name = Book.PURGE, query = "delete from Tag")})
@NamedNativeQuery(name = "Book.shelved", query = "select * from shelf")
@NamedEntityGraph(name = "Book.full", attributeNodes = {@NamedAttributeNode("author")})
@Entity class Book extends PanacheEntity {
  static final String PURGE = "purge";
  public String title;
  @ManyToOne(fetch = FetchType.LAZY) public Author author;
  static Book titled(String title) { return find("title", title).firstResult(); }
}
--- Stores.java
import java.util.*; import io.quarkus.hibernate.orm.panache.*; import io.dropwizard.hibernate.AbstractDAO;
import org.springframework.data.jpa.repository.*; import org.springframework.data.repository.CrudRepository;
class Shelf implements PanacheRepository<Book> { }
class Dao extends AbstractDAO<Book> {
  Book one(long id) { return get(id); }
  Book keep(Book book) { return persist(book); }
  List<Book> written() { return list(namedTypedQuery("Book.written")); }
  Book first() { return uniqueResult(query("from Book").setMaxResults(1)); }
  Book matching() { return uniqueResult(criteria()); }
  List<Book> all() { var query = criteriaQuery(); query.from(getEntityClass()); return list(query); }
  List tags() { return list(currentSession().createQuery("from Tag")); }
  void purge() { namedQuery(Book.PURGE).executeUpdate(); }
}
interface Books extends JpaRepository<Book, Long> {
  List<Book> written();
  @Query(name = "Book.shelved") List<Book> onShelves();
  @EntityGraph("Book.full") List<Book> findByTitle(String title);
}
@org.springframework.data.redis.core.RedisHash class Visit { }
interface Visits extends CrudRepository<Visit, Long> { }
"""
READ, BOTH, JOINED = {"book": "read"}, {"book": "read-write"}, {"book": "read", "author": "read"}


def check(statement, expected):
    service = f"""--- Service.java
import java.util.*; import jakarta.persistence.*; import org.hibernate.*;
class Service {{
  Shelf shelf; Dao dao; Books books; Visits visits; EntityManager em; SessionFactory factory; Session session;
  void r$0un(String name, Book book) {{ {statement}; }}
}}
"""
    check_tables(ENTITIES + service, expected)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Book.listAll()", READ),
        ("book.persist()", {"book": "write"}),
        ('Book.delete("title", name)', {"book": "write"}),
        ("Book.titled(name).title = name", BOTH),
        ("Book found = Book.findById(1); found.title = name", BOTH),
        ('shelf.find("title", name).page(0, 9).list().forEach(one -> one.title = name)', BOTH),
        ('shelf.update("title = ?1", name)', {"book": "write"}),
        ('shelf.list("author.name = ?1", name)', JOINED),
        ('shelf.list("author.id", 1)', READ),
        ('shelf.find("from Book b join fetch b.author")', JOINED),
        ('shelf.find("#Book.written")', JOINED),
        ('shelf.find("select t from Tag t")', {"tag": "read"}),
        ('shelf.getEntityManager().createQuery("from Tag")', {"tag": "read"}),
        ("book.getTitle()", {}),
    ],
)
def test_panache(statement, expected):
    check(statement, expected)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("dao.one(1).title = name", BOTH),
        ("dao.keep(book)", {"book": "write"}),
        ("dao.written()", JOINED),
        ("dao.first().title = name", BOTH),
        ("dao.matching()", READ),
        ("dao.all()", READ),
        ("dao.tags()", {"tag": "read"}),
        ("dao.purge()", {"tag": "write"}),
    ],
)
def test_dropwizard(statement, expected):
    check(statement, expected)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("factory.getCurrentSession().get(Book.class, 1)", READ),
        ("session.saveOrUpdate(book)", {"book": "write"}),
        ('session.update("Book", book)', {"book": "write"}),
        ("session.byId(Book.class).load(1)", READ),
        ('session.createQuery("from Book", Book.class).uniqueResultOptional().get().title = name', BOTH),
        ('session.createMutationQuery("update versioned Book set title = :t")', {"book": "write"}),
        ('session.createQuery("from Book where author.name = :name")', JOINED),
        ('em.unwrap(Session.class).createNativeQuery("delete from shelf")', {"shelf": "write"}),
        ("factory.inTransaction(opened -> opened.persist(book))", {"book": "write"}),
        ("session.findMultiple(Book.class, List.of(1)).forEach(one -> one.title = name)", BOTH),
        ('session.createCriteria(Book.class).add(null).createAlias("author", "a").list()', JOINED),
        ('session.doWork(connection -> connection.prepareStatement("delete from shelf"))', {"shelf": "write"}),
        ("factory.openStatelessSession().get(Book.class, 1).title = name", READ),
        ("factory.inStatelessTransaction(opened -> opened.upsertMultiple(List.of(book)))", {"book": "write"}),
        ("factory.getCriteriaBuilder().createQuery(Book.class).from(Book.class)", READ),
        ('Persistence.createEntityManagerFactory("shop").createEntityManager().find(Book.class, 1)', READ),
        ("new org.hibernate.cfg.Configuration().configure().buildSessionFactory().openSession().refresh(book)", READ),
        ("session.evict(book)", {}),
    ],
)
def test_hibernate_sessions(statement, expected):
    check(statement, expected)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ('em.createNamedQuery("Book.written", Book.class)', JOINED),
        ("em.createNamedQuery(Book.PURGE)", {"tag": "write"}),
        ('session.getNamedNativeQuery("Book.shelved")', {"shelf": "read"}),
        ("books.written()", JOINED),
        ("books.onShelves()", {"shelf": "read"}),
        ("books.findByTitle(name)", JOINED),
        ('em.createNamedQuery("Book.missing")', {}),
        ("visits.findAll()", {}),
    ],
)
def test_named_queries_and_graphs(statement, expected):
    check(statement, expected)
