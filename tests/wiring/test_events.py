import pytest

from fixtures import check_tables


def deferred(text, expected):
    return {table.name for table in check_tables(text, expected).tables if table.deferred}


SPRING = """
--- src/main/resources/application.properties
shop.topic=sales
--- pom.xml
<project></project>
--- src/main/java/Shop.java
import org.springframework.context.*;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.transaction.event.TransactionalEventListener;
interface Happening {}
record Sold(int id) implements Happening {}
record Broken(int id) {}
class Books implements ApplicationListener<Broken> {
    JdbcTemplate db;
    @EventListener void sold(Sold event) { db.update("delete from ledger"); }
    @TransactionalEventListener(Happening.class) void any() { db.update("delete from diary"); }
    public void onApplicationEvent(Broken event) { db.update("delete from repairs"); }
    @KafkaListener(topics = {"${shop.topic}"}) void streamed(String sale) { db.update("delete from stream"); }
    @JmsListener(destination = "sales") void queued(String sale) { db.update("delete from queue"); }
}
class Shop {
    ApplicationEventPublisher events; KafkaTemplate<String, String> kafka; JmsTemplate jms; JdbcTemplate db;
    void $0sell() { db.update("delete from jars"); %s; }
}
"""


@pytest.mark.parametrize(
    ("statement", "tables"),
    [
        ("events.publishEvent(new Sold(1))", {"ledger", "diary"}),
        ("events.publishEvent(new Broken(1))", {"repairs"}),
        ('kafka.send("sales", "jam")', {"stream"}),
        ('jms.convertAndSend("sales", "jam")', {"queue"}),
        ('jms.convertAndSend("sales")', set()),
        ('kafka.send("returns", "jam")', set()),
    ],
)
def test_spring_listeners(statement, tables):
    assert deferred(SPRING % statement, dict.fromkeys({"jars", *tables}, "write")) == tables


def test_an_event_has_an_edge_where_no_route_leads_to_it(edges):
    assert edges("event", SPRING % 'kafka.send("sales", "jam")') == {"Shop.sell -> Books.streamed": "convention"}


NEST = """
--- shop.ts
import { CommandBus, CommandHandler, EventBus, EventsHandler } from "@nestjs/cqrs"
import { EventEmitter2, OnEvent } from "@nestjs/event-emitter"
import { EventEmitter } from "node:events"
import { Pool } from "pg"
const db = new Pool()
class Sold {}
class Books {
  @OnEvent("jar.sold") sold() { db.query("delete from ledger") }
  @OnEvent("jar.*") any() { db.query("delete from diary") }
}
@EventsHandler(Sold) class Tally { handle() { db.query("delete from tally") } }
@CommandHandler(Sold) class Clerk { execute() { db.query("delete from orders") } }
class Shop {
  constructor(private events: EventEmitter2, private plain: EventEmitter,
    private bus: EventBus, private c: CommandBus) {}
  $0sell() { %s }
}
"""


@pytest.mark.parametrize(
    ("statement", "tables"),
    [
        ('this.events.emit("jar.sold", {})', {"ledger", "diary"}),
        ('this.events.emitAsync("jar.broken")', {"diary"}),
        ('this.events.emit("jar.lid.lost")', set()),
        ('this.plain.emit("jar.sold")', set()),
        ("this.bus.publish(new Sold())", {"tally"}),
    ],
)
def test_nest_listeners(statement, tables):
    assert deferred(NEST % statement, dict.fromkeys(tables, "write")) == tables


def test_a_command_is_not_deferred():
    assert deferred(NEST % "this.c.execute(new Sold())", {"orders": "write"}) == set()


DJANGO = """
--- shop/__init__.py
--- shop/models.py
from django.db import models
class Jar(models.Model): ...
class Lid(models.Model): ...
class Ledger(models.Model): ...
class Diary(models.Model): ...
--- shop/signals.py
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver
from shop.models import Diary, Jar, Ledger
sold, spare = Signal(), Signal()
@receiver(post_save, sender=Jar)
def saved(sender, instance, **rest): Diary.objects.create()
def book(sender, **rest): Ledger.objects.create()
--- shop/apps.py
from django.apps import AppConfig
class Shop(AppConfig):
    def ready(self):
        from shop.signals import book, sold
        sold.connect(book)
--- shop/tasks.py
from celery import Celery, shared_task
from shop.models import Diary, Ledger
app = Celery()
@shared_task(bind=True)
def tally(self, id): Ledger.objects.create()
@app.task(name="nightly")
def write_up(): Diary.objects.create()
--- shop/work.py
from functools import partial
from django.db import transaction
from shop.models import Jar, Lid
from shop.signals import sold, spare
from shop.tasks import app, tally
def $0sell(): %s
"""


@pytest.mark.parametrize(
    ("statement", "direct", "later"),
    [
        ("sold.send(sender=Jar)", [], ["ledger"]),
        ("spare.send(sender=Jar)", [], []),
        ("Jar().save()", ["jar"], ["diary"]),
        ("Jar.objects.create()", ["jar"], ["diary"]),
        ("Jar.objects.update()", ["jar"], []),
        ("Lid().save()", ["lid"], []),
        ("tally.delay(1)", [], ["ledger"]),
        ("transaction.on_commit(partial(tally.apply_async, [1]))", [], ["ledger"]),
        ("tally(1)", ["ledger"], []),
        ("app.send_task('nightly')", [], ["diary"]),
        ("app.send_task('shop.tasks.tally')", [], ["ledger"]),
        ("app.send_task('shop.tasks.write_up')", [], []),
    ],
)
def test_django_signals_and_celery_tasks(statement, direct, later):
    expected = {f"shop_{name}": "write" for name in direct + later}
    assert deferred(DJANGO % statement, expected) == {f"shop_{name}" for name in later}
