import pytest

from fixtures import check_routes


@pytest.mark.parametrize("package", ["javax", "jakarta"])
def test_application_path_interfaces_and_sub_resources(package):
    check_routes(
        f"""
        --- Shop.java
        import {package}.ws.rs.*;
        @ApplicationPath("api") class Shop {{ }}
        @Path("books") interface BooksApi {{ @GET String all(); }}
        class Books implements BooksApi {{
          public String all() {{ return ""; }}
          @Path("{{id}}/pages/") Pages pages() {{ return new Pages(); }}
        }}
        class Pages {{ @DELETE @Path("{{name: .+}}") void tear() {{ }} }}
        """,
        ["GET /api/books all", "DELETE /api/books/{id}/pages/{name:path} tear"],
    )


def test_quarkus_root_paths_and_a_client_interface_that_serves_nothing():
    check_routes(
        """
        --- src/main/resources/application.properties
        quarkus.http.root-path=/shop
        quarkus.rest.path=/rest
        --- src/main/java/Books.java
        import jakarta.ws.rs.*;
        @Path("/books") class Books { @GET void all() { } }
        @Path("/remote") interface Remote { @GET void fetch(); }
        """,
        ["GET /shop/rest/books all"],
    )


@pytest.mark.parametrize(
    ("setup", "server", "prefix"),
    [
        ('environment.jersey().setUrlPattern("/api/*");', "type: default", "/api"),
        ("", "rootPath: /api/*", "/api"),
        ("", "{applicationContextPath: /shop, rootPath: /api/}", "/shop/api"),
        ("", "{type: simple, connector: {port: 80}}", "/application"),
        ("", "{type: simple, applicationContextPath: /}", ""),
        ('environment.jersey().setUrlPattern("/api/*");', "applicationContextPath: /shop", "/shop/api"),
    ],
)
def test_dropwizard_root_paths(setup, server, prefix):
    check_routes(
        f"""
        --- config.yml
        server:
          {server}
        --- src/main/java/Shop.java
        import jakarta.ws.rs.*; import io.dropwizard.core.setup.Environment;
        class Shop {{ void run(Environment environment) {{ {setup} }} }}
        @Path("/books") class Books {{ @GET void all() {{ }} }}
        """,
        [f"GET {prefix}/books all"],
    )


@pytest.mark.parametrize("base", ["implements BooksApi", "extends BooksApiService"])
def test_operations_of_a_generated_interface(base):
    check_routes(
        f"""
        --- pom.xml
        <project><artifactId>openapi-generator-maven-plugin</artifactId>
        <inputSpec>shop.yaml</inputSpec><generatorName>jaxrs-spec</generatorName></project>
        --- shop.yaml
        openapi: 3.0.0
        paths:
          /books/{{id}}:
            get: {{operationId: get-book}}
            delete: {{operationId: dropBook}}
        --- src/main/java/Books.java
        import generated.BooksApi; import generated.BooksApiService;
        @jakarta.ws.rs.ApplicationPath("/api") class Shop {{ }}
        class Books {base} {{ @Override public void getBook(int id) {{ }} }}
        class Helper {{ public void dropBook(int id) {{ }} }}
        """,
        ["GET /api/books/{id} getBook"],
    )


def test_a_star_is_no_wildcard():
    check_routes(
        """
        --- Books.java
        import jakarta.ws.rs.*;
        @Path("/books") class Books { @GET @Path("*") void all() { } }
        """,
        ["GET /books/* all"],
    )
