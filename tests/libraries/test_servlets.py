import pytest

from fixtures import check_handler, check_routes, check_tables, opened
from seamline.answers.gaps.report import doctor

POM = "--- pom.xml\n<project></project>\n"
BOOT = "--- pom.xml\n<project><artifactId>spring-boot-starter-parent</artifactId><version>3.3.0</version></project>\n"


def servlet(name, above="", methods=("doGet",), target=None, base="HttpServlet"):
    body = "".join(
        f"protected void {one}(HttpServletRequest q, HttpServletResponse r) {{ }}{' // <- target' * (one == target)}\n"
        for one in methods
    )
    return (
        f"--- src/main/java/shop/{name}.java\npackage shop;\nimport jakarta.servlet.http.*;\n"
        f"import jakarta.servlet.annotation.*;\n{above} public class {name} extends {base} {{\n{body}}}\n"
    )


def gap_messages(text):
    with opened(text) as fixture:
        return [gap.message for gap in doctor(fixture.workspace.analysis).gaps]


def test_each_method_of_a_servlet_serves_each_of_its_patterns():
    check_routes(
        POM + servlet("Books", '@WebServlet(name = "b", urlPatterns = {"/books", "/titles/*"})', ("doGet", "doPost")),
        ["GET /books doGet", "POST /books doPost", "GET /titles/{rest:path} doGet", "POST /titles/{rest:path} doPost"],
    )


PATTERNS = ("/books", "/shelves/*", "/shelves/top", "/shelves/old/*", "/a/*/b")


@pytest.mark.parametrize(
    ("path", "pattern"),
    [  # as Tomcat 10.1 dispatches them
        ("/books", "/books"),
        ("/books/", None),
        ("/Books", None),
        ("/shelves", "/shelves/*"),
        ("/shelves/1/2", "/shelves/*"),
        ("/shelves/top", "/shelves/top"),
        ("/shelves/top/", "/shelves/*"),
        ("/shelves/old", "/shelves/old/*"),
        ("/shelves/old/1", "/shelves/old/*"),
        ("/a/1/b", None),
    ],
)
def test_an_exact_pattern_wins_and_then_the_longest_prefix(path, pattern):
    servlets = (
        servlet(f"S{number}", f'@WebServlet("{one}")', target="doGet" if one == pattern else None)
        for number, one in enumerate(PATTERNS)
    )
    check_handler(POM + "".join(servlets) + f'--- web/a.ts\nexport const go = () => $0fetch("{path}")\n')


def test_the_path_alone_picks_the_servlet():
    servlets = servlet("All", '@WebServlet("/shelves/*")', ["doPost"]) + servlet("Top", '@WebServlet("/shelves/top")')
    check_handler(POM + servlets + '--- web/a.ts\nexport const go = () => $0fetch("/shelves/top", {method: "POST"})\n')


@pytest.mark.parametrize(("method", "target"), [("GET", "doGet"), ("PUT", "service")])
def test_an_inherited_service_takes_the_other_methods(method, target):
    check_handler(
        POM
        + servlet("Base", "", ["service"], target)
        + servlet("Books", '@WebServlet("/books")', ["doGet"], target, base="Base")
        + f'--- web/a.ts\nexport const go = () => $0fetch("/books", {{method: "{method}"}})\n'
    )


@pytest.mark.parametrize("folder", ["src/main/webapp", "WebContent"])
def test_a_descriptor_replaces_the_annotation(folder):
    descriptor = f"""--- {folder}/WEB-INF/web.xml
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee">
<servlet><servlet-name>b</servlet-name><servlet-class> shop.Books </servlet-class></servlet>
<servlet-mapping><servlet-name>b</servlet-name><url-pattern>/titles</url-pattern></servlet-mapping>
</web-app>
"""
    check_routes(
        POM + servlet("Books", '@WebServlet(name = "b", value = "/books")') + descriptor, ["GET /titles doGet"]
    )


def test_a_registration_bean_maps_a_servlet_under_the_context_path():
    config = """--- src/main/resources/application.properties
server.servlet.context-path=/shop
--- src/main/java/shop/Config.java
package shop;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
class Config {
  ServletRegistrationBean<Books> books() { return new ServletRegistrationBean<>(new Books(), "/books"); }
  ServletRegistrationBean<Covers> covers(Covers covers) {
    ServletRegistrationBean<Covers> bean = new ServletRegistrationBean<>(covers);
    bean.addUrlMappings("/covers");
    return bean;
  }
}
"""
    text = BOOT + servlet("Books") + servlet("Covers", methods=["doPut"]) + config
    check_routes(text, ["GET /shop/books doGet", "PUT /shop/covers doPut"])


CONSTRAINT = """--- src/main/webapp/WEB-INF/web.xml
<web-app><security-constraint><auth-constraint/></security-constraint></web-app>
"""


@pytest.mark.parametrize(
    ("above", "descriptor", "guards"),
    [("", "", []), ("@ServletSecurity", "", ["ServletSecurity"]), ("", CONSTRAINT, ["auth-constraint"])],
)
def test_the_container_s_constraints_are_guards(above, descriptor, guards):
    with opened(POM + servlet("Books", f'@WebServlet("/books") {above}') + descriptor) as fixture:
        (row,) = fixture.workspace.routes(with_guards=True).routes
        assert [guard.name for guard in row.guards] == guards


def test_a_servlet_with_no_mapping_is_a_gap_but_a_base_is_not():
    base = POM + servlet("Base", "", ["service"]) + servlet("Books", '@WebServlet("/books")', base="Base")
    assert not any("servlet" in one for one in gap_messages(base))
    assert any("no mapping of this servlet" in one for one in gap_messages(base + servlet("Covers")))


SOCKET = "--- web/a.ts\nexport const go = (id) => new $0WebSocket(`ws://${location.host}/rooms/${id}`)\n"
SAVE = 'connection.prepareStatement("insert into messages values (?)").execute();'


@pytest.mark.parametrize("root", ["jakarta", "javax"])
def test_a_server_endpoint_takes_a_socket_and_has_the_tables_of_its_callbacks(root):
    text = f"""{POM}--- src/main/java/Room.java
import {root}.websocket.*;
import {root}.websocket.server.ServerEndpoint;
@ServerEndpoint("/rooms/{{id}}")
public class Room {{ // <- target
  java.sql.Connection connection;
  @OnMessage public void heard(String message) {{ {SAVE} }}
  void purge() {{ connection.prepareStatement("delete from rooms").execute(); }}
}}
{SOCKET}"""
    check_handler(text)
    check_tables(text, {"messages": "write"})


def test_spring_s_registry_serves_its_handlers_and_stomp():
    text = f"""{BOOT}--- src/main/java/Room.java
import org.springframework.web.socket.handler.TextWebSocketHandler;
public class Room extends TextWebSocketHandler {{ // <- target
  java.sql.Connection connection;
  protected void handleTextMessage(Object session, Object message) {{ {SAVE} }}
}}
--- src/main/java/Lobby.java
public class Lobby extends org.springframework.web.socket.handler.TextWebSocketHandler {{ }}
--- src/main/java/Sockets.java
import org.springframework.web.socket.config.annotation.*;
class Sockets {{
  private final Room room;
  public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {{
    registry.addHandler(new Lobby(), "/lobby").setAllowedOrigins("*").addHandler(room, "/rooms/*");
  }}
  public void registerStompEndpoints(StompEndpointRegistry registry) {{ registry.addEndpoint("/stomp").withSockJS(); }}
}}
{SOCKET}"""
    check_handler(text)
    check_tables(text, {"messages": "write"})
    with opened(text) as fixture:
        assert [row.path for row in fixture.workspace.routes().routes] == ["/lobby", "/rooms/{any}"]
