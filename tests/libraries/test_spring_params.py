"""Spring's `params` choose among the handlers of one path, where the request shows enough of its query."""

import pytest

from fixtures import opened

SERVER = """
--- pom.xml
<project/>
--- src/main/java/shop/Pots.java
package shop;
import org.springframework.web.bind.annotation.*;
@RestController
public class Pots {
    @GetMapping("/pots") public String all() { return ""; }
    @GetMapping(value = "/pots", params = "name") public String named() { return ""; }
    @GetMapping(value = "/pots", params = {"name", "size"}) public String sized() { return ""; }
    @GetMapping(value = "/lids", params = "do=count") public String count() { return ""; }
    @GetMapping(value = "/lids", params = "do=list") public String list() { return ""; }
    @GetMapping(value = "/pans", params = "!draft") public String sold() { return ""; }
    @GetMapping(value = "/pans", params = "draft") public String drafts() { return ""; }
}
"""


def answer_to(call):
    with opened(f"--- web/a.ts\nimport axios from 'axios'\nexport const f = (x) => {call}\n{SERVER}") as fixture:
        return fixture.workspace.handler(fixture.cursor)


@pytest.mark.parametrize(
    ("call", "handler"),
    [
        ("fetch('/po$0ts')", "all"),
        ("fetch('/po$0ts?page=' + x)", "all"),
        ("fetch(`/po$0ts?name=${x}`)", "named"),
        ("fetch(`/po$0ts?size=2&name=${x}`)", "sized"),
        ("fetch(`/po$0ts?name=a&size=2&${x}`)", "sized"),
        ("axios.get('/po$0ts', { params: { name: x } })", "named"),
        ("axios.get('/po$0ts?name=a', { params: { size: 2 } })", "sized"),
        ("fetch('/li$0ds?do=list')", "list"),
        ("fetch('/pa$0ns')", "sold"),
        ("fetch('/pa$0ns?draft')", "drafts"),
    ],
)
def test_the_handler_that_asks_for_the_most_of_what_is_sent(call, handler):
    assert [one.name for one in answer_to(call).targets] == [handler]


@pytest.mark.parametrize(
    ("call", "candidates"),
    [
        ("fetch(`/po$0ts?${x}`)", {"all", "named", "sized"}),
        ("fetch(`/po$0ts?name=a&${x}`)", {"named", "sized"}),
        ("axios.get('/po$0ts', { params: x })", {"all", "named", "sized"}),
        ("axios.get('/po$0ts', { params: { name: x.isNamed ? 'a' : undefined } })", {"all", "named", "sized"}),
        ("$.get('/po$0ts', { name: x })", {"all", "named", "sized"}),
        ("require('superagent').get('/po$0ts').query({ name: x })", {"all", "named", "sized"}),
        ("fetch(`/li$0ds?do=${x}`)", {"count", "list"}),
    ],
)
def test_a_query_that_is_not_known_leaves_a_tie(call, candidates):
    answer = answer_to(call)
    assert (answer.status, {one.name for one in answer.candidates}) == ("ambiguous", candidates)


def test_a_context_path_that_the_build_does_not_fill_is_unknown():
    settings = "--- src/main/resources/application.properties\nserver.servlet.context-path=@context@\n"
    with opened(f"--- web/a.ts\nfetch('/shop/po$0ts')\n{SERVER}{settings}") as fixture:
        [target] = fixture.workspace.handler(fixture.cursor).targets
        assert (target.name, target.evidence_class) == ("all", "inferred-base")
