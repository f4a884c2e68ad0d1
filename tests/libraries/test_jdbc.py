import pytest

from fixtures import check_tables


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("loans.executeAndReturnKey(row)", {"loan": "write"}),
        (
            'new SimpleJdbcInsert(source).withCatalogName("desk").withTableName("fine").execute(row)',
            {"fine": "write"},
        ),
        (
            'var insert = new SimpleJdbcInsert(source); insert.setTableName("fine"); insert.execute(row)',
            {"fine": "write"},
        ),
        ('new SimpleJdbcInsert(source).withTableName("fine")', {}),
        ("new SimpleJdbcInsert(source).withTableName(name).execute(row)", {}),
        ('client.sql("select * from loan where id = :id").param("id", 1).query().list()', {"loan": "read"}),
        ('JdbcClient.create(source).sql("delete from fine where id = ?").update()', {"fine": "write"}),
        ('jdbc.update("delete from " + table())', {"fine": "write"}),
        ('jdbc.batchUpdate("delete from fine", "delete from loan")', {"fine": "write", "loan": "write"}),
        ('jdbc.batchUpdate("delete from fine where id = ?", rows)', {"fine": "write"}),
        ('jdbc.update("delete from fine where why = ?", "delete from loan")', {"fine": "write"}),
        ('jdbc.update(open -> open.prepareStatement("insert into fine values (?)"), keys)', {"fine": "write"}),
        ('getNamedParameterJdbcTemplate().update("delete from fine where id = :id", row)', {"fine": "write"}),
        (
            'try (var open = source.getConnection()) { open.createStatement().executeQuery("select 1 from loan"); }',
            {"loan": "read"},
        ),
    ],
)
def test_statements(statement, expected):
    answer = check_tables(
        f"""
        --- Desk.java
        import java.util.*; import javax.sql.DataSource;
        import org.springframework.jdbc.core.*; import org.springframework.jdbc.core.simple.*;
        import org.springframework.jdbc.core.namedparam.NamedParameterJdbcDaoSupport;
        class Desk extends NamedParameterJdbcDaoSupport {{
          final SimpleJdbcInsert loans; DataSource source; JdbcClient client; JdbcTemplate jdbc;
          Desk(DataSource source) {{
            loans = new SimpleJdbcInsert(source).withTableName("loan").usingGeneratedKeyColumns("id");
          }}
          String table() {{ return "fine"; }}
          void r$0un(String name, Map<String, Object> row, List<Object[]> rows) {{ {statement}; }}
        }}
        """,
        expected,
    )
    assert not any("has no model" in caveat for caveat in answer.caveats)
