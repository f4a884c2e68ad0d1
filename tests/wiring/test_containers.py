import pytest

from fixtures import check_tables

SPRING = """
--- Shop.java
import java.util.*;
import lombok.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.context.annotation.*;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.*;
interface Till { void ring(); }
@Component CASH class Cash implements Till { JdbcTemplate db; public void ring() { db.update("delete from coins"); } }
@Component CARD class Card implements Till { JdbcTemplate db; public void ring() { db.update("delete from slips"); } }
"""
BY_CONSTRUCTOR = "@Service class Shop { Till till; Shop(%s) { this.till = %s; } void $0sell() { till.ring(); } }"


def spring(shop, cash="", card=""):
    return SPRING.replace("CASH", cash).replace("CARD", card) + shop


@pytest.mark.parametrize(
    "text",
    [
        spring(BY_CONSTRUCTOR % ("Till any", "any"), card="@Primary"),
        spring(BY_CONSTRUCTOR % ("Till card", "card")),
        spring(BY_CONSTRUCTOR % ('@Qualifier("card") Till any', "any"), cash="@Primary"),
        spring(BY_CONSTRUCTOR % ('@Qualifier("fast") Till any', "any"), card='@Qualifier("fast")'),
        spring(BY_CONSTRUCTOR % ("@Fast Till any", "any") + "\n@Qualifier @interface Fast {}", card="@Fast"),
        spring("@Service class Shop { @Autowired Till card; void $0sell() { this.card.ring(); } }"),
        spring("@Service @RequiredArgsConstructor class Shop { final Till card; void $0sell() { card.ring(); } }"),
        spring("@Service record Shop(Till card) { void $0sell() { card.ring(); } }"),
    ],
)
def test_springs_choice_decides_the_edge_and_the_tables(edges, text):
    assert set(edges("inject", text)) == {"Shop -> Card"}
    assert edges("dispatch", text) == {
        "Till.ring -> Card.ring": "sole-implementation",
        "Till.ring -> Cash.ring": "one-of-several",
    }
    (table,) = check_tables(text, {"slips": "write"}).tables
    assert [edge.kind for edge in table.path] == ["call", "dispatch", "model-use"]
    assert table.confidence == 0.9


@pytest.mark.parametrize(
    "text",
    [
        spring(BY_CONSTRUCTOR % ("Till any", "any")),
        spring(BY_CONSTRUCTOR % ("Till any", "any"), "@Primary", "@Primary"),
        spring(BY_CONSTRUCTOR % ("Till any", "any"), card='@Primary @Profile("dev")'),
        spring(BY_CONSTRUCTOR % ('@Qualifier("cheque") Till any', "any")),
        spring("class Shop { Till card; Shop(Till card) { this.card = card; } void $0sell() { card.ring(); } }"),
        spring("@Service class Shop { Till card; Shop() {} Shop(Till card) {} void $0sell() { card.ring(); } }"),
    ],
)
def test_nothing_is_injected_where_spring_would_not_choose(edges, text):
    assert edges("inject", text) == {}
    tables = check_tables(text, {"coins": "write", "slips": "write"}).tables
    assert {table.confidence for table in tables} == {0.6}


def test_a_parameter_that_hides_an_injected_field_is_not_the_bean():
    shop = "@Service class Shop { @Autowired Till card; void $0sell(Till card) { card.ring(); } }"
    check_tables(spring(shop), {"coins": "write", "slips": "write"})


def test_bean_methods_collections_and_type_arguments(edges):
    assert set(edges("inject", spring("""
        interface Shelf<T> {}
        @Component class Tins implements Shelf<Integer> {}
        @Component class Jars implements Shelf<String> {}
        @Configuration class Setup { @Bean java.time.Clock clock(Shelf<String> shelf) { return null; } }
        @Service class Shop { Shop(List<Till> tills, Optional<java.time.Clock> clock) {} }
    """))) == {"Setup.clock -> Jars", "Shop -> Cash", "Shop -> Card", "Shop -> Setup.clock"}  # fmt: skip


NEST = """
--- src/tills.ts
import { Pool } from "pg"
const db = new Pool()
export const TILL = Symbol("till")
export interface Till { ring(): void }
export abstract class BaseTill { abstract ring(): void }
export class Cash extends BaseTill implements Till { ring() { db.query("delete from coins") } }
export class Card extends BaseTill implements Till { ring() { db.query("delete from slips") } }
--- src/shop.ts
import { Inject, Injectable } from "@nestjs/common"
import { BaseTill, Card, Cash, TILL, Till } from "./tills"
@Injectable()
export class Shop {
  constructor(%s) {}
  $0sell() { this.till.ring() }
}
--- src/shop.module.ts
import { Module } from "@nestjs/common"
import { Shop } from "./shop"
import { BaseTill, Card, Cash, TILL } from "./tills"
@Module({ providers: [Shop, %s] })
export class ShopModule {}
@Module({ providers: [%s] })
export class OtherModule {}
"""


@pytest.mark.parametrize(
    "parts",
    [
        ("private till: Card", "Card", ""),
        ("@Inject(TILL) private till: Till", "{ provide: TILL, useClass: Card }", "{ provide: TILL, useClass: Cash }"),
        ("@Inject('till') private till: any", "", "{ provide: 'till', useClass: Card }"),
        ("@Inject(TILL) private till: Till", "Card, { provide: TILL, useExisting: Card }", ""),
        ("private till: BaseTill", "{ provide: BaseTill, useClass: Card }", ""),
        ("private till: Cash", "{ provide: Cash, useClass: Card }", "Cash"),
    ],
)
def test_nests_provider_decides_the_edge_and_the_tables(edges, parts):
    assert set(edges("inject", NEST % parts)) == {"Shop -> Card"}
    check_tables(NEST % parts, {"slips": "write"})


def test_a_nest_factory_is_followed_to_what_it_makes():
    provider = "{ provide: TILL, useFactory: () => new Card() }"
    check_tables(NEST % ("@Inject(TILL) private till: Till", provider, ""), {"slips": "write"})


def test_nest_modules_that_disagree_give_no_edge(edges):
    rivals = "{ provide: TILL, useClass: Card }, { provide: TILL, useClass: Cash }"
    assert edges("inject", NEST % ("@Inject(TILL) private till: Till", "", rivals)) == {}
