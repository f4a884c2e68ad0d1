from fixtures import check_routes


def test_controllers_and_uri_templates():
    check_routes(
        """
        --- pom.xml
        <project></project>
        --- src/main/resources/application.properties
        micronaut.server.context-path=/api
        --- src/main/java/Maps.java
        import io.micronaut.http.annotation.*;
        @Controller("/maps")
        public class Maps {
          @Get("{?page,size}")
          public String list() { return ""; }
          @Put(uri = "/{id}/pins{/name}")
          public String pin(Long id, String name) { return ""; }
          @Get("/files/{+path}")
          public String file(String path) { return ""; }
        }
        --- src/main/java/Pins.java
        import io.micronaut.http.annotation.Get;
        import io.micronaut.http.client.annotation.Client;
        @Client("/pins")
        public interface Pins {
          @Get("/{id}")
          String one(Long id);
        }
        """,
        [
            "GET /api/maps list",
            "PUT /api/maps/{id}/pins/{name} pin",
            "PUT /api/maps/{id}/pins pin",
            "GET /api/maps/files/{path:path} file",
        ],
    )
