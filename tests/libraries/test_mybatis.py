import pytest

from fixtures import check_tables


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("loans.overdue()", {"loan": "read", "reader": "read"}),
        ("loans.renew()", {"loan": "write"}),
        ("loans.waive()", {"fine": "write"}),
        ("loans.selectById(1)", {"t_hold": "read"}),
        ("loans.search()", {"loan": "read", "reader": "read", "fine": "read"}),
        ("loans.lend()", {"loan": "write"}),
        ("loans.detailed()", {"hold": "read", "fine": "read"}),
        ("loans.reserve()", {"hold": "write", "ticket": "read"}),
        ("loans.today()", {"day_a": "read", "day_b": "read"}),
        ("loans.nested()", {"fine": "read"}),
        ("loans.withReader()", {"loan": "read", "reader": "read", "fine": "read"}),
        ("other.sharing()", {"hold": "read", "reader": "read"}),
        ("other.fromXml()", {"hold": "read", "fine": "read"}),
        ("other.keyed()", {"hold": "write", "ticket": "read"}),
        ('session.selectList("desk.Other.reader")', {"reader": "read"}),
        ("other.overdue()", {}),
    ],
)
def test_mappers(statement, expected):
    check_tables(
        f"""
        --- mapper/Loans.xml
        <mapper namespace="desk.Loans">
          <sql id="source">from ${{table}} l</sql>
          <select id="overdue">select * <include refid="source"><property name="table" value="loan"/></include>
            <where><if test="a">and l.by in (select id from reader)</if>
              <if test="b">and l.id in <foreach open="(" close=")">#{{id}}</foreach></if></where>
          </select>
          <update id="renew">update loan <set><if test="due">due = #{{due}},</if></set> where id = #{{id}}</update>
          <resultMap id="whole"><collection property="fines" select="fines"/></resultMap>
          <select id="fines">select * from fine</select>
          <select id="search" resultMap="whole">select l.`by` from loan l left join reader r on r.id = l.by
            where r.name like concat('%', #{{name,jdbcType=VARCHAR}}, '%')
            <if test="due">and date_format(l.due, '%y%m%d') &gt;= #{{range.due}}</if> <!-- the caller's own -->
            ${{filter}} order by ${{column}} <![CDATA[ limit 1 ]]></select>
          <insert id="lend">insert into loan (<if test="by">by_id,</if> since)
            values (<if test="by">#{{by}},</if> sysdate())</insert>
          <insert id="reserve"><selectKey keyProperty="id" order="BEFORE">select max(n) from ticket</selectKey>
            insert into hold (id) values (#{{id}})</insert>
          <select id="today" databaseId="mysql">select * from day_a</select>
          <select id="today" databaseId="postgres">select * from day_b</select>
          <sql id="fines">fine</sql><sql id="chosen">from <include refid="${{fragment}}"/></sql>
          <select id="nested">select * <include refid="chosen"><property name="fragment" value="fines"/></include>
          </select>
          <resultMap id="lent"><association property="reader" select="desk.Other.reader"/></resultMap>
          <select id="withReader" resultMap="lent, whole">select * from loan</select>
        </mapper>
        --- desk/Desk.java
        package desk;
        import org.apache.ibatis.annotations.*; import com.baomidou.mybatisplus.annotation.TableName;
        import com.baomidou.mybatisplus.core.mapper.BaseMapper;
        @TableName("t_hold") class Hold {{ }}
        interface Loans extends BaseMapper<Hold> {{
          Object overdue(); void renew(); @Delete({{"delete", "from fine"}}) void waive();
          Object search(); void lend(); void reserve(); Object today(); Object nested(); Object withReader();
          @Select("select * from hold") @Results(@Result(many = @Many(select = "fines"))) Object detailed();
        }}
        interface Other {{
          Object overdue(); @Select("select * from reader") Object reader();
          @Select("select 1") @Results(id = "held", value = @Result(one = @One(select = "reader"))) Object first();
          @Select("select * from hold") @ResultMap("held") Object sharing();
          @Select("select * from hold") @ResultMap("desk.Loans.whole") Object fromXml();
          @Insert("insert into hold values (1)") @SelectKey(statement = "select max(n) from ticket") void keyed();
        }}
        class Desk {{
          Loans loans; Other other; org.apache.ibatis.session.SqlSession session;
          void r$0un() {{ {statement}; }}
        }}
        """,
        expected,
    )


def test_a_namespace_from_the_name_of_a_class():
    check_tables(
        """
        --- Fines.xml
        <mapper namespace="desk.Fines"><update id="waive">update fine set due = 0</update></mapper>
        --- desk/Fines.java
        package desk;
        class Fines {
          org.apache.ibatis.session.SqlSession session;
          void wa$0ive() { session.update(Fines.class.getName() + ".waive"); }
        }
        """,
        {"fine": "write"},
    )
