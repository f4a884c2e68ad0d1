"""jOOQ, Jdbi and Spring Data MongoDB."""

import pytest

from fixtures import check_models, check_tables


def service(imports, fields, body):
    lines = "".join(f"import {one};\n" for one in imports)
    members = f"{fields}\nvoid r$0un(String id) {{ {body} }}"
    return f"--- src/main/java/shop/Shop.java\npackage shop;\n{lines}class Shop {{ {members} }}\n"


JOOQ = ["org.jooq.DSLContext", "org.jooq.impl.DSL", "static shop.generated.Tables.*", "shop.generated.Tables"]
GENERATED = """
--- src/main/java/shop/Pot.java
package shop;
import org.jooq.impl.DSL;
import org.jooq.impl.TableImpl;
public class Pot extends TableImpl<Object> {
    public static final Pot POT = new Pot();
    public Pot(String alias) { this(DSL.name(alias), POT); }
    public Pot() { this(DSL.name("Pots"), null); }
}
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db.select(PAN.ID).from(PAN).leftJoin(Tables.PAN_LID).on(PAN.ID.eq(1)).fetch();", "pan:read pan_lid:read"),
        ("db.update(PAN).set(PAN.ID, 1).where(PAN.ID.in(DSL.select().from(LID))).execute();", "pan:write lid:read"),
        ('var p = PAN.as("p"); db.selectFrom(p).fetchInto(Object.class);', "pan:read"),
        ("var pan = db.newRecord(PAN); pan.from(id); pan.store();", "pan:write"),
        ("db.transaction(inner -> DSL.using(inner).deleteFrom(Pot.POT).execute());", "Pots:write"),
        ('db.insertInto(DSL.table(DSL.name("shop", "lids"))).values(1).execute();', "lids:write"),
        ('db.fetch("select * from lids"); db.fetchCount(PAN);', "lids:read pan:read"),
    ],
)
def test_jooq(body, expected):
    answer = check_tables(
        GENERATED + service(JOOQ, "DSLContext db;", body), dict(x.split(":") for x in expected.split())
    )
    assert not answer.caveats


def test_jooq_s_generated_tables_are_models_and_an_unknown_one_is_a_caveat():
    text = GENERATED + service([*JOOQ, "org.jooq.Table"], "DSLContext db; Table<?> any;", "db.selectFrom(any);")
    check_models(text, {"Pot": "Pots"})
    assert check_tables(text, {}).caveats


JDBI = """
--- src/main/java/shop/Pots.java
package shop;
import org.jdbi.v3.sqlobject.statement.SqlQuery;
import org.jdbi.v3.sqlobject.statement.SqlUpdate;
interface Pots {
    @SqlUpdate("delete from pots where id = :id") void drop(String id);
    @SqlQuery Object located();
}
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('jdbi.withHandle(handle -> handle.createQuery("select * from lids").list());', {"lids": "read"}),
        ("jdbi.useExtension(Pots.class, pots -> pots.drop(id));", {"pots": "write"}),
        ("jdbi.onDemand(Pots.class).drop(id);", {"pots": "write"}),
        ("jdbi.onDemand(Pots.class).located();", {}),
    ],
)
def test_jdbi(body, expected):
    answer = check_tables(JDBI + service(["org.jdbi.v3.core.Jdbi"], "Jdbi jdbi;", body), expected)
    assert bool(answer.caveats) != bool(expected)


MONGO = """
--- src/main/java/shop/Pot.java
package shop;
import org.springframework.data.mongodb.core.mapping.Document;
@Document(collection = "pots") class Pot { String name; }
--- src/main/java/shop/PotLid.java
package shop;
class PotLid {}
--- src/main/java/shop/Pots.java
package shop;
import org.springframework.data.mongodb.repository.MongoRepository;
interface Pots extends MongoRepository<Pot, String> { Pot findByName(String name); }
--- src/main/java/shop/Lids.java
package shop;
import org.springframework.data.mongodb.repository.MongoRepository;
interface Lids extends MongoRepository<PotLid, String> { void deleteByName(String name); }
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("pots.findByName(id).name = id;", {"pots": "read"}),
        ("pots.save(new Pot()); lids.findAll();", {"pots": "write", "potLid": "read"}),
        ("lids.deleteByName(id);", {"potLid": "write"}),
        ("mongo.findById(id, Pot.class); mongo.insert(new PotLid());", {"pots": "read", "potLid": "write"}),
        ('mongo.findAndModify(null, null, Pot.class, "old");', {"old": "read-write"}),
        ('mongo.aggregate(Aggregation.lookup("a", "b", "c", "d"), "old", Pot.class);', {"old": "read", "a": "read"}),
    ],
)
def test_spring_data_mongodb(body, expected):
    core = "org.springframework.data.mongodb.core"
    imports = [f"{core}.MongoTemplate", f"{core}.aggregation.Aggregation"]
    text = MONGO + service(imports, "Pots pots; Lids lids; MongoTemplate mongo;", body)
    assert not check_tables(text, expected).caveats
    check_models(text, {"Pot": "pots"})
