"""Spring's application events, and messages to Kafka and JMS listeners."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.memo import query
from seamline.domain.classes import base_classes
from seamline.domain.facts import Called
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Value,
    items,
    literal,
    present,
)
from seamline.libraries.wiring.java_annotations import find
from seamline.libraries.wiring.java_modules import application_of, deployed_in, module_of
from seamline.libraries.wiring.java_properties import interpolated
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, classes_in, parameters, real_files
from seamline.rules.library import Library

library = Library("java")

_CONTEXT = "org.springframework.context"
_PUBLISHERS = tuple(
    f"{_CONTEXT}.{name}"
    for name in ("ApplicationEventPublisher", "ApplicationContext", "ConfigurableApplicationContext")
)
_LISTENER = f"{_CONTEXT}.ApplicationListener"
_ON_EVENT = (
    f"{_CONTEXT}.event.EventListener",
    "org.springframework.transaction.event.TransactionalEventListener",
    "org.springframework.modulith.events.ApplicationModuleListener",
)
_KAFKA, _JMS = "org.springframework.kafka.annotation.KafkaListener", "org.springframework.jms.annotation.JmsListener"
_KAFKA_HANDLER = "org.springframework.kafka.annotation.KafkaHandler"
_RECORD = "org.apache.kafka.clients.producer.ProducerRecord"

library.declare(_LISTENER, *_ON_EVENT, _KAFKA, _JMS, _KAFKA_HANDLER)


class _Listener(Struct, frozen=True):
    """`broker` is the annotation of a message listener. `hears` are its destinations, or the classes of its events."""

    method: Function
    broker: str
    hears: tuple[Class | str, ...]


@query
def _listeners(project: Project) -> tuple[_Listener, ...]:
    words = (path.rpartition(".")[2] for path in (_LISTENER, *_ON_EVENT, _KAFKA, _JMS))
    classes = (cls for file in real_files(project, "java", *words) for cls in classes_in(project, file))
    return tuple(one for cls in classes for one in _listeners_of(project.inspector(cls.at), cls))


def _listeners_of(run: Context, cls: Class) -> Iterator[_Listener]:
    for name, method in run.methods(cls):
        marker = find(run, method, *_ON_EVENT, _KAFKA, _JMS)
        marker = marker or (find(run, method, _KAFKA_HANDLER) and find(run, cls, _KAFKA))
        if marker and marker.path in (_KAFKA, _JMS):
            yield _Listener(method, marker.path, _destinations(run.project, marker))
        elif marker or (name == "onApplicationEvent" and _LISTENER in run.info(cls).externals):
            named = items(marker.argument(0, "value", "classes")) if marker else []
            heard = named or [slot.declared() for slot in parameters(run, method)[:1]]
            yield _Listener(method, "", tuple(one for value in heard for one in base_classes(value)))


def _destinations(project: Project, marker: Annotation) -> tuple[str, ...]:
    module = application_of(project, marker.at.file)
    written = items(marker.argument(None, "topics", "destination"))
    return tuple(filter(None, (literal(interpolated(project, module, one)) for one in written)))


def _notify(call: Call, listener: _Listener) -> None:
    call.run.emit(Called(call.run.invocation(call.run.bound(listener.method)), call.at, "event"))


@library.method(_PUBLISHERS, "publishEvent")
def publish(call: Call) -> Value:
    """An application event stays in its own process."""
    run, project = call.run, call.run.project
    for event in present(run.refine(call.argument(0))) if run.mode is Mode.SUMMARY else ():
        if type(event) is Instance:
            kinds = {*run.info(event.cls).lineage, *run.info(event.cls).externals}
            here = set(deployed_in(project, module_of(project, call.at.file)))
            for one in _listeners(project):
                there = deployed_in(project, module_of(project, one.method.at.file))
                if not one.broker and kinds.intersection(one.hears) and here.intersection(there):
                    _notify(call, one)
    return NOTHING


@library.function(_RECORD)
def producer_record(call: Call) -> Value:
    return call.make(_RECORD, literal(call.argument(0)))


@library.method("org.springframework.kafka.core.KafkaTemplate", "send")
@library.method("org.springframework.jms.core.JmsTemplate", "send", "convertAndSend")
@library.method("org.springframework.jms.core.JmsMessagingTemplate", "send", "convertAndSend")
def send(call: Call) -> Value:
    first, broker = call.argument(0), _KAFKA if "kafka" in call.path else _JMS
    # A lone text is the payload, for the default destination.
    destination = first.state if type(first) is Handle else literal(first) if len(call.arguments) > 1 else None
    for one in _listeners(call.run.project) if destination and call.run.mode is Mode.SUMMARY else ():
        if one.broker == broker and destination in one.hears:
            _notify(call, one)
    call.run.escape(*call.arguments)
    return RUNTIME


library.sends_events(("springframework",), ("publishEvent", "send", "convertAndSend"))
