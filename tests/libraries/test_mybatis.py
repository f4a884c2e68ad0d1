import pytest

from fixtures import check_tables


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("loans.overdue()", {"loan": "read", "reader": "read"}),
        ("loans.renew()", {"loan": "write"}),
        ("loans.waive()", {"fine": "write"}),
        ("loans.selectById(1)", {"t_hold": "read"}),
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
        </mapper>
        --- desk/Desk.java
        package desk;
        import org.apache.ibatis.annotations.*; import com.baomidou.mybatisplus.annotation.TableName;
        import com.baomidou.mybatisplus.core.mapper.BaseMapper;
        @TableName("t_hold") class Hold {{ }}
        interface Loans extends BaseMapper<Hold> {{
          Object overdue(); void renew(); @Delete({{"delete", "from fine"}}) void waive();
        }}
        interface Other {{ Object overdue(); }}
        class Desk {{ Loans loans; Other other; void r$0un() {{ {statement}; }} }}
        """,
        expected,
    )
