import pytest

from fixtures import check_handler, opened
from tests.libraries.client_fixtures import check_request


def workspace(statement, mark="// <- target", cursor=""):
    return f"""
        --- shop/src/main/java/Books.java
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("/shop/books") class Books {{
          @GetMapping("/{{id}}") void o{cursor}ne() {{ }} {mark}
          @DeleteMapping("/{{id}}") void drop() {{ }}
        }}
        --- desk/src/main/java/Clients.java
        import org.springframework.web.bind.annotation.*; import org.springframework.web.service.annotation.*;
        import org.springframework.cloud.openfeign.FeignClient; import feign.RequestLine;
        interface Shared {{ @RequestMapping("/books/{{id}}") void inherited(int id); }}
        @FeignClient(name = "shop", path = "/shop", fallback = Offline.class)
        interface Cloud extends Shared {{ @GetMapping("/books/{{id}}") void one(int id); }}
        class Offline implements Cloud {{ public void one(int id) {{ }} public void inherited(int id) {{ }} }}
        @FeignClient(name = "other", url = "https://example.org/shop")
        interface Foreign {{ @GetMapping("/books/{{id}}") void one(int id); }}
        @HttpExchange("/shop/books") interface Exchange {{
          @GetExchange("/{{id}}") void one(int id);
          @HttpExchange(method = "GET", url = "/{{id}}") void spelled(int id);
        }}
        interface Plain {{ @RequestLine("GET /shop/books/{{id}}?full={{full}}") void one(int id, boolean full); }}
        interface Unmarked {{ @GetMapping("/shop/books/{{id}}") void one(int id); }}
        --- desk/src/main/java/Wiring.java
        import org.springframework.web.client.RestClient; import org.springframework.context.annotation.Bean;
        import org.springframework.web.client.support.RestClientAdapter; import feign.Feign;
        import org.springframework.web.service.invoker.HttpServiceProxyFactory;
        class Wiring {{
          @Bean Plain plain() {{ return Feign.builder().decoder(null).target(Plain.class, "http://localhost:8080"); }}
          @Bean Exchange exchange(RestClient.Builder builder) {{
            var adapter = RestClientAdapter.create(builder.baseUrl("http://localhost:8080").build());
            return HttpServiceProxyFactory.builderFor(adapter).build().createClient(Exchange.class);
          }}
        }}
        --- desk/src/main/java/Caller.java
        class Caller {{
          Cloud cloud; Foreign foreign; Exchange exchange; Plain plain; Unmarked unmarked;
          void run(int id) {{ {statement}; }}
        }}
    """


CALLS = ["cloud.o$0ne(id)", "cloud.inh$0erited(id)", "exchange.o$0ne(id)", "exchange.sp$0elled(id)"]
CALLS += ["plain.o$0ne(id, true)"]
LOOK_ALIKES = ["foreign.o$0ne(id)", "unmarked.o$0ne(id)"]


@pytest.mark.parametrize("statement", CALLS)
def test_a_call_reaches_the_handler(statement):
    check_handler(workspace(statement))


@pytest.mark.parametrize("statement", LOOK_ALIKES)
def test_look_alikes(statement):
    check_handler(workspace(statement, mark=""))


@pytest.mark.parametrize("statement", CALLS + LOOK_ALIKES)
def test_the_handler_lists_the_call(statement):
    with opened(workspace(statement.replace("$0", ""), cursor="$0")) as fixture:
        found = fixture.workspace.callers(fixture.cursor)
        lines = [fixture.line_of(one.location) for one in found if one.location.file.endswith("Caller.java")]
        assert lines == [("desk/src/main/java/Caller.java", 3)] * (statement in CALLS)


ELSEWHERE = 'URI.create("http://depot/v2")'


@pytest.mark.parametrize(
    ("on_type", "method", "argument", "expected"),
    [
        ('@FeignClient(name = "shop", url = "${unset:}")', '@GetMapping("/books") void f()', "", "GET //shop/books"),
        ('@FeignClient("bank")', '@GetMapping("/books") void f()', "", "GET //vault/v1/books"),
        ('@FeignClient(name = "shop", contextId = "bank")', "@GetMapping void f()", "", "GET //vault/v1"),
        ('@FeignClient(name = "shop", path = "books/")', "@GetMapping void f()", "", "GET //shop/books"),
        ('@FeignClient("shop")', '@GetMapping("/books/{id:[0-9]{2}}") void f()', "", "GET //shop/books/{…}"),
        ('@FeignClient("shop")', '@GetMapping("/books") void f(URI host)', ELSEWHERE, "GET //depot/v2/books"),
        ('@HttpExchange("http://shop")', '@GetExchange("/books") void f(URI url)', ELSEWHERE, "GET //depot/v2"),
        ('@HttpExchange(url = "http://shop", method = "PUT")', '@HttpExchange("/a") void f()', "", "PUT //shop/a"),
        ('@HttpExchange("http://shop")', '@GetExchange("/a") void f(HttpMethod m)', "HttpMethod.PUT", "PUT //shop/a"),
    ],
)
def test_where_a_call_goes(on_type, method, argument, expected):
    check_request(
        f"""
        --- src/main/resources/application.properties
        spring.cloud.openfeign.client.config.bank.url=http://vault/v1
        --- src/main/java/Caller.java
        import org.springframework.web.bind.annotation.*; import org.springframework.web.service.annotation.*;
        import org.springframework.cloud.openfeign.FeignClient; import org.springframework.http.HttpMethod;
        import java.net.URI;
        {on_type} interface Shop {{ {method}; }}
        class Caller {{ Shop shop; void run() {{ shop.$0f({argument}); }} }}
        """,
        expected,
    )
