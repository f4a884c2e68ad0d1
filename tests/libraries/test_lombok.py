import pytest

from tests.fixtures import check_tables
from tests.libraries.client_fixtures import check_request

IMPORTS = "import lombok.*; import lombok.experimental.*;"


@pytest.mark.parametrize(
    ("declaration", "made"),
    [
        ('@Value(staticConstructor = "of") class Link { String kind = "/other"; String url; }', "Link.of(URL)"),
        (
            '@Getter @RequiredArgsConstructor(staticName = "to") class Link { String kind; @NonNull String url; }',
            "Link.to(URL)",
        ),
        ('@Getter @Builder(setterPrefix = "with") class Link { String url; }', "Link.builder().withUrl(URL).build()"),
        ('@Getter @Builder(buildMethodName = "done") class Link { String url; }', "Link.builder().url(URL).done()"),
        ('@Value class Link { String kind = "/other"; String url; }', "new Link(URL)"),
        ("@Getter @Builder class Link { String url; }", "filled(Link.builder())"),
        (
            "@Getter class Link { String url; @Builder Link(int port, String target) { url = target; } }",
            "Link.builder().target(URL).build()",
        ),
        (
            "@Value class Link { String url; @Builder static Link to(String target) { return new Link(target); } }",
            "Link.builder().target(URL).build()",
        ),
    ],
)
def test_a_value_reaches_the_object(declaration, made):
    check_request(
        f"""
        --- Caller.java
        {IMPORTS} import org.springframework.web.client.RestTemplate;
        {declaration}
        class Caller {{
          static final String URL = "http://localhost/books"; RestTemplate template;
          Link filled(Link.LinkBuilder builder) {{ builder.url(URL); return builder.build(); }}
          void run() {{ template.del$0ete({made}.getUrl()); }}
        }}
        """,
        "DELETE //localhost/books",
    )


@pytest.mark.parametrize(
    ("annotations", "field", "is_injected"),
    [
        ("@RequiredArgsConstructor", "@NonNull Store store", True),
        ("@RequiredArgsConstructor @FieldDefaults(makeFinal = true)", "Store store", True),
        ("@RequiredArgsConstructor @FieldDefaults(makeFinal = true)", "@NonFinal Store store", False),
        ("@RequiredArgsConstructor @FieldDefaults(level = AccessLevel.PRIVATE)", "Store store", False),
        ("@Value", "Store store", True),
    ],
)
def test_spring_fills_the_generated_constructor(annotations, field, is_injected):
    check_tables(
        f"""
        --- Desk.java
        {IMPORTS} import org.springframework.stereotype.Service; import org.springframework.jdbc.core.JdbcTemplate;
        interface Store {{ void clear(); }}
        @Service class Loans implements Store {{
          JdbcTemplate jdbc; public void clear() {{ jdbc.update("delete from loan"); }}
        }}
        class Fines implements Store {{ JdbcTemplate jdbc; public void clear() {{ jdbc.update("delete from fine"); }} }}
        @Service {annotations} class Desk {{ {field}; void r$0un() {{ store.clear(); }} }}
        """,
        {"loan": "write"} if is_injected else {"loan": "write", "fine": "write"},
    )
