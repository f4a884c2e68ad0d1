import pytest

from fixtures import check_handler, check_routes

WEB = "package shop; import org.springframework.web.bind.annotation.*;"


def test_inherited_and_composed_mappings_under_configured_paths():
    check_routes(
        f"""
        --- src/main/resources/application.yml
        spring.profiles.active: dev
        shop:
          apiRoot: /v2
        ---
        spring.config.activate.on-profile: dev
        server.servlet.context-path: /shop/
        --- src/main/java/shop/Crud.java
        {WEB}
        public abstract class Crud<T> {{
          @PostMapping T add(T one) {{ return one; }}
          @RequestMapping(path = {{"{{id:[0-9]+}}", "/one/{{id}}"}}, method = RequestMethod.GET) T one() {{ }}
        }}
        --- src/main/java/shop/Api.java
        {WEB} import org.springframework.core.annotation.AliasFor;
        @RestController @RequestMapping
        public @interface Api {{ @AliasFor(annotation = RequestMapping.class, attribute = "path") String value(); }}
        --- src/main/java/shop/Books.java
        {WEB}
        @Api("${{shop.api-root}}/${{name:books}}")
        public class Books extends Crud<String> {{ String add(String one) {{ return one; }} }}
        --- src/main/java/shop/NoController.java
        {WEB}
        public class NoController {{ @GetMapping("/never") void never() {{ }} }}
        """,
        ["POST /shop/v2/books add", "GET /shop/v2/books/{id} one", "GET /shop/v2/books/one/{id} one"],
    )


def test_a_library_module_is_served_by_the_application_that_depends_on_it():
    check_routes(
        f"""
        --- boot/pom.xml
        <project><artifactId>boot</artifactId><dependency><artifactId>web</artifactId></dependency></project>
        --- boot/src/main/resources/application.properties
        server.servlet.context-path = /desk
        --- boot/src/main/java/shop/Main.java
        package shop; import org.springframework.web.servlet.config.annotation.*;
        import org.springframework.web.method.HandlerTypePredicate;
        import org.springframework.web.bind.annotation.RestController;
        @SpringBootApplication class Main {{
          void configurePathMatch(PathMatchConfigurer paths) {{
            paths.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class));
          }}
        }}
        --- web/pom.xml
        <project><artifactId>web</artifactId></project>
        --- web/src/main/java/shop/Books.java
        {WEB}
        @RestController class Books {{ @GetMapping("/books/**") void all() {{ }} }}
        """,
        ["GET /desk/api/books/{rest:path} all"],
    )


def test_functional_routes():
    check_routes(
        """
        --- Routes.java
        import org.springframework.context.annotation.Bean;
        import org.springframework.web.servlet.function.*;
        class Loans { Object list(Object request) { } Object add(Object request) { } }
        class Routes {
          @Bean RouterFunction<Object> routes(Loans loans) {
            return RouterFunctions.route().path("/loans", b -> b.GET("/all", loans::list).POST(loans::add)).build();
          }
        }
        """,
        ["GET /loans/all list", "POST /loans add"],
    )


def test_operations_of_an_openapi_document_join_their_methods():
    check_routes(
        f"""
        --- pom.xml
        <project>openapi-generator-maven-plugin <inputSpec>src/main/resources/shop.yml</inputSpec></project>
        --- src/main/resources/shop.yml
        openapi: 3.0.1
        servers: [{{url: "http://localhost/v1"}}]
        paths:
          /books/{{id}}: {{get: {{operationId: get-book}}}}
          /loans: {{post: {{operationId: lend}}}}
        --- src/main/java/shop/Books.java
        {WEB} import shop.api.BooksApi;
        @RestController @RequestMapping("api") class Books implements BooksApi {{ public void getBook(int id) {{ }} }}
        --- src/main/java/shop/Loans.java
        package shop; import shop.api.LoansApiDelegate;
        class Loans implements LoansApiDelegate {{ @Override public void lend() {{ }} }}
        class Unrelated {{ public void lend() {{ }} }}
        """,
        ["GET /api/books/{id} getBook", "POST /v1/loans lend"],
    )


def test_an_annotation_of_the_same_name_is_no_mapping():
    check_handler("""
        --- a.ts
        fetch("/bo$0oks")
        --- Books.java
        import other.web.*;
        @RestController class Books { @GetMapping("/books") void all() { } }
    """)


def test_a_question_mark_matches_one_character():
    check_handler(f"""
        --- a.ts
        fetch("/v2/bo$0oks")
        --- Books.java
        {WEB} @RestController class Books {{
          @GetMapping("/v?/books") void all() {{ }}  // <- target
        }}
    """)


def test_trailing_slash_matching_that_is_turned_off():
    check_handler(f"""
        --- a.ts
        fetch("/bo$0oks/")
        --- Books.java
        {WEB} @RestController class Books {{ @GetMapping("/books") void all() {{ }} }}
        class Web {{ void configurePathMatch(PathMatchConfigurer paths) {{ paths.setUseTrailingSlashMatch(false); }} }}
    """)


@pytest.mark.parametrize(
    ("winner", "rival", "url"),
    [
        ("/{x}/b/c", "/a/{x}/{y}", "/a/b/c"),
        ("/{x}/b", "/a/**", "/a/b"),
        ("/a/**", "/**", "/a"),
        ("/a", "/a/**", "/a"),
        ("/a/b??", "/a/{x}", "/a/bcd"),
        ("/a/b.*", "/a/{x}", "/a/b.txt"),
        ("/a/{x}", "/a/b*", "/a/bc"),
        ("/a/b*", "/**", "/a/b"),
    ],
)
def test_the_best_score_wins(winner, rival, url):
    check_handler(f"""
        --- Books.java
        {WEB} import jakarta.annotation.*;
        @RestController class Books {{
          @GetMapping("{rival}") void rival() {{ }}
          @GetMapping("{winner}") void winner() {{ }} // <- target
        }}
        --- web/a.js
        fetch("$0{url}")
    """)


def test_a_wildcard_before_an_unread_predicate_leaves_other_requests_alone():
    check_handler(
        """
        --- web/a.ts
        fetch("$0/")
        --- src/Pages.java
        import static org.springframework.web.servlet.function.RequestPredicates.*;
        import org.springframework.context.annotation.*;
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.servlet.function.*;
        @Configuration @RestController
        public class Pages {
          @Bean RouterFunction<ServerResponse> shell() {
            return RouterFunctions.route().GET(path("/ui/**").and(request -> true), request -> null).build();
          }
          @GetMapping("/") String home() { return ""; } // <- target
        }
        """
    )


@pytest.mark.parametrize(
    "predicate",
    [
        'HandlerTypePredicate.forAnnotation(RestController.class).and(HandlerTypePredicate.forBasePackage("shop"))',
        "HandlerTypePredicate.forAssignableType(Pages.class).negate()",
        "HandlerTypePredicate.builder().annotation(RestController.class).build()",
        'type -> type.isAnnotationPresent(RestController.class) && type.getPackageName().startsWith("shop")',
    ],
)
def test_a_path_prefix_goes_by_its_predicate(predicate):
    check_routes(
        f"""
        --- src/shop/Web.java
        package shop;
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.method.HandlerTypePredicate;
        import org.springframework.web.servlet.config.annotation.*;
        @org.springframework.stereotype.Controller
        class Pages {{ @GetMapping("/home") String page() {{ return ""; }} }}
        @RestController
        class Books {{ @GetMapping("/books") String all() {{ return ""; }} }}
        public class Web implements WebMvcConfigurer {{
          public void configurePathMatch(PathMatchConfigurer c) {{ c.addPathPrefix("/api", {predicate}); }}
        }}
        """,
        ["GET /home page", "GET /api/books all"],
    )


def test_documented_and_unmounted_router_functions():
    check_routes(
        """
        --- src/Routes.java
        import static org.springframework.web.reactive.function.server.RequestPredicates.*;
        import org.springdoc.webflux.core.fn.SpringdocRouteBuilder;
        import org.springframework.context.annotation.*;
        import org.springframework.web.reactive.function.server.*;
        @Configuration
        public class Routes {
          @Bean RouterFunction<ServerResponse> books() {
            return SpringdocRouteBuilder.route()
              .GET("/books", this::list, doc -> doc.operationId("list"))
              .POST(path("/books").or(path("/tomes")), this::add, doc -> {})
              .build();
          }
          public RouterFunction<ServerResponse> plugin() { return RouterFunctions.route(GET("/maps"), this::list); }
          Object list(ServerRequest request) { return null; }
          Object add(ServerRequest request) { return null; }
        }
        """,
        ["GET /books list", "POST /books add", "POST /tomes add", "GET /…/maps list"],
    )


@pytest.mark.parametrize(
    "typing",
    [
        "void typing(int x) {\n            if (x > 0) {\n          }",
        "void typing(int x) {\n            int y = x;",
        "void typing(int x) {\n            for (var a : f(x,\n                2)) {\n              try {\n          }",
        "void typing(int x) {\n            call(x, \n          }",
        'void typing(int x) {\n            String s = "open\n          }',
    ],
)
def test_a_half_typed_method_leaves_the_next_and_the_settings_alone(typing):
    check_routes(
        f"""
        --- pom.xml
        <project/>
        --- src/main/resources/application.yml
        server.servlet.context-path: /api
        info:
          app: @project.name@ isn't v@project.version@ # a note
          tags: [@a@, @b@]
        --- src/main/java/Books.java
        import org.springframework.web.bind.annotation.*;
        @RestController
        public class Books {{
          {typing}
          @GetMapping("/books")
          Object all() {{ return null; }}
        }}
        """,
        ["GET /api/books all"],
    )


PARTS = """
--- Parts.java
import static org.springframework.web.reactive.function.server.RequestPredicates.*;
import java.util.*; import org.springframework.context.*; import org.springframework.context.annotation.*;
import org.springframework.stereotype.Component; import org.springframework.util.StringUtils;
import org.springframework.web.reactive.function.server.*;
record Area(String group, String version) {
  static Area of(String written) {
    var parts = written.split("/");
    return switch (parts.length) { case 1 -> new Area("", written); default -> new Area(parts[0], parts[1]); };
  }
  public String toString() { return StringUtils.hasText(group) ? group + "/" + version : version; }
}
interface Part { RouterFunction<ServerResponse> routes(); default Area area() { return Area.of("desk/v1"); } }
@Component class Books implements Part {
  public RouterFunction<ServerResponse> routes() { return RouterFunctions.route(GET("/books"), this::books); }
  Object books(ServerRequest request) { return null; }
}
@Component class Loans implements Part {
  public RouterFunction<ServerResponse> routes() { return RouterFunctions.route(GET("/loans"), this::loans); }
  Object loans(ServerRequest request) { return null; }
}
@Component class Maps implements Part {
  public RouterFunction<ServerResponse> routes() { return RouterFunctions.route(GET("/maps"), this::maps); }
  public Area area() { return Area.of("v2"); }
  Object maps(ServerRequest request) { return null; }
}
"""


@pytest.mark.parametrize(
    "bean",
    [
        """all(List<Part> parts) {
          var builder = RouterFunctions.route();
          for (Part part : parts) builder.nest(path("/api/" + part.area()), () -> part.routes());
          return builder.build();
        }""",
        """all(ApplicationContext context) {
          Map<Area, List<RouterFunction<ServerResponse>>> byArea = new HashMap<>();
          context.getBeansOfType(Part.class).values()
            .forEach(part -> byArea.computeIfAbsent(part.area(), area -> new ArrayList<>()).add(part.routes()));
          var builder = RouterFunctions.route();
          byArea.forEach((area, all) ->
            builder.nest(path("/api/" + area), () -> all.stream().reduce(RouterFunction::and).orElse(null)));
          return builder.build();
        }""",
    ],
)
def test_router_functions_gathered_from_the_beans_of_a_type(bean):
    check_routes(
        f"{PARTS}@Configuration class Web {{ @Bean RouterFunction<ServerResponse> {bean} }}",
        ["GET /api/desk/v1/books books", "GET /api/desk/v1/loans loans", "GET /api/v2/maps maps"],
    )


@pytest.mark.parametrize("wildcard", ["*", "**"])
def test_a_wildcard_at_the_end_of_a_class_mapping_gives_way_to_the_method(wildcard):
    check_routes(
        f"""
        --- Books.java
        {WEB} @RestController @RequestMapping("/books/{wildcard}")
        class Books {{ @GetMapping("/new") void last() {{ }} }}
        """,
        ["GET /books/new last"],
    )


def test_an_override_wins_over_the_method_of_the_declared_type():
    check_routes(
        f"""{PARTS}@Configuration class Web {{ @Bean RouterFunction<ServerResponse> one() {{
          Part part = new Maps();
          return RouterFunctions.route(GET("/" + part.area()), this::area);
        }} Object area(ServerRequest request) {{ return null; }} }}""",
        ["GET /v2 area", "GET /…/books books", "GET /…/loans loans", "GET /…/maps maps"],
    )
