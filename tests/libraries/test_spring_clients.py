import pytest

from fixtures import check_handler


def workspace(statement, folder="main", mark="// <- target"):
    return f"""
        --- src/main/resources/application.properties
        server.servlet.context-path=/shop
        shop.url=http://localhost:8080/shop
        --- src/main/java/Books.java
        import org.springframework.web.bind.annotation.*;
        @RestController class Books {{
          @GetMapping("/books/{{id}}") void one() {{ }} {mark}
          @DeleteMapping("/books/{{id}}") void drop() {{ }}
        }}
        --- src/main/java/Remote.java
        import org.springframework.web.bind.annotation.*; import org.springframework.cloud.openfeign.FeignClient;
        @FeignClient(name = "shop", path = "/shop")
        interface Remote {{ @GetMapping("/books/{{id}}") void one(int id); }}
        --- src/{folder}/java/Caller.java
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
        import org.springframework.web.client.*; import org.springframework.http.*;
        import org.springframework.web.reactive.function.client.WebClient;
        import org.springframework.test.web.reactive.server.WebTestClient;
        import org.springframework.beans.factory.annotation.Value;
        import org.springframework.context.annotation.Bean;
        import org.springframework.web.util.*; import java.net.URI;
        import org.springframework.test.web.servlet.assertj.MockMvcTester;
        class Caller {{
          @Value("${{shop.url}}") String url;
          RestTemplate template; RestClient bean; WebTestClient tester; Remote remote; MockMvcTester asserting;
          java.util.Map<String, String> map;
          @Bean RestClient client(@Value("${{shop.url}}") String base) {{
            return RestClient.builder().baseUrl(base).build();
          }}
          void run(int id) {{ {statement}; }}
        }}
    """


@pytest.mark.parametrize(
    "statement",
    [
        'template.getForObject(url + "/bo$0oks/" + id, String.class)',
        'template.exchange(url + "/bo$0oks/{id}", HttpMethod.GET, null, String.class, id)',
        'bean.get().uri("/bo$0oks/{id}", id).retrieve()',
        'WebClient.create(url).get().uri(b -> b.path("/bo$0oks/{id}").queryParam("a", 1).build(id)).retrieve()',
        "remote.o$0ne(id)",
        'template.exchange(new RequestEntity<>(HttpMethod.GET, URI.create(url + "/bo$0oks/1")), String.class)',
        'template.exchange(RequestEntity.method(HttpMethod.GET, url + "/bo$0oks/{id}", id).build(), String.class)',
        'template.getForObject(UriComponentsBuilder.fromUriString(url + "/").path("/bo$0oks/1").toUriString(), null)',
        "var own = new RestTemplate(); own.setUriTemplateHandler(new DefaultUriBuilderFactory(url));"
        'own.getForObject("/bo$0oks/1", null)',
        'WebClient.builder().uriBuilderFactory(new DefaultUriBuilderFactory(url)).build().get().uri("/bo$0oks/1")',
    ],
)
def test_clients(statement):
    assert check_handler(workspace(statement)).url.count("/shop/books/") == 1


@pytest.mark.parametrize(
    "statement",
    [
        'mvc.perform(get("/bo$0oks/{id}", 1))',
        'tester.get().uri("/bo$0oks/1")',
        'assertThat(asserting.get().uri("/bo$0oks/1"))',
    ],
)
def test_test_clients_start_inside_the_context_path(statement):
    check_handler(workspace(statement, "test"))


@pytest.mark.parametrize(
    "statement", ['map.get("/shop/bo$0oks/1")', 'template.getForObject("https://example.org/shop/bo$0oks/1", null)']
)
def test_look_alikes(statement):
    check_handler(workspace(statement, mark=""))
