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
