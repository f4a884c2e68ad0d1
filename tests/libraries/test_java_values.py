"""Text that reaches a URL through Lombok's generated code and Spring's configuration."""

import pytest

from tests.libraries.client_fixtures import check_request


def check(url, expected):
    check_request(
        f"""
        --- src/main/resources/application.yml
        desk:
          base-url: http://localhost/desk
          archive:
            url: http://localhost/archive
        post.url: http://localhost/post
        bank.url: http://localhost/bank
        --- src/main/java/Settings.java
        import lombok.*; import org.springframework.boot.context.properties.ConfigurationProperties;
        import org.springframework.context.annotation.Bean;
        @Data @ConfigurationProperties(prefix = "desk") class Desk {{
          String baseUrl; String spare = "http://localhost/spare"; final Store archive = new Store();
          @Data static class Store {{ String url; }}
        }}
        @ConfigurationProperties("post") record Post(String url) {{ }}
        @Getter @Builder(toBuilder = true) @With class Target {{
          String host; @Builder.Default String path = "/usual";
        }}
        --- src/main/java/Caller.java
        import org.springframework.web.client.RestTemplate; import org.springframework.core.env.Environment;
        class Caller {{
          RestTemplate template; Desk desk; Post post; Environment environment;
          void run() {{
            Target target = Target.builder().host("http://localhost").build();
            template.del$0ete({url});
          }}
        }}
        """,
        f"DELETE //localhost{expected}",
    )


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("desk.getBaseUrl()", "/desk"),
        ("desk.getSpare()", "/spare"),
        ("desk.getArchive().getUrl()", "/archive"),
        ("post.url()", "/post"),
        ('environment.getProperty("bank.url")', "/bank"),
    ],
)
def test_configuration(url, expected):
    check(url, expected)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("target.getHost() + target.getPath()", "/usual"),
        ('target.getHost() + Target.builder().path("/given").build().getPath()', "/given"),
        ('target.toBuilder().path("/other").build().getHost() + target.getPath()', "/usual"),
        ('target.withPath("/other").getHost() + target.withPath("/other").getPath()', "/other"),
    ],
)
def test_lombok(url, expected):
    check(url, expected)
