import pytest

from fixtures import check_handler, opened
from seamline.answers.site_index import real_sites

PROJECT = """
--- package.json
{{ "dependencies": {{ "next": "15" }} }}
--- app/api/auth/[...all]/route.ts
import {{ toNextJsHandler }} from "better-auth/next-js"
const made = toNextJsHandler(auth)
export const GET = made.GET {get}
export const POST = made.POST {post}
--- client.ts
import {{ createAuthClient }} from "better-auth/react"
export const client = createAuthClient()
export const {{ signUp }} = client
--- form.ts
import {{ signIn, signOut }} from "next-auth/react"
import {{ client, signUp }} from "./client"
export function submit(values) {{
  {call}
}}
"""


def project(call, method=""):
    marks = {name: "// <- target" if name == method else "" for name in ("get", "post")}
    return PROJECT.format(call=call, **marks)


@pytest.mark.parametrize(
    ("call", "method", "url"),
    [
        ("client.signIn.$0social({ provider: 'a' })", "post", "/api/auth/sign-in/social"),
        ("signUp.$0email(values)", "post", "/api/auth/sign-up/email"),
        ("client.$0useSession()", "get", "/api/auth/get-session"),
        ("$0signIn('credentials', values)", "post", "/api/auth/callback/credentials"),
        ("$0signOut()", "post", "/api/auth/signout"),
    ],
)
def test_a_clients_method_reaches_the_catch_all_route(call, method, url):
    assert check_handler(project(call, method), "exact").url == url


def test_a_plugins_own_function_sends_nothing():
    check_handler(project("client.$0getLastUsedLoginMethod()"), "not-a-request")


def test_an_argument_of_unknown_content_leaves_the_method_unknown():
    check_handler(project("client.$0listSessions(values)"), "ambiguous")


def test_the_search_finds_a_call_with_no_path():
    code = project("client.changePassword({ newPassword: 'a' })")
    with opened(code) as fixture:
        assert [site.linked.links[0].url for site in real_sites(fixture.workspace.analysis)] == [
            "/api/auth/change-password"
        ]


def test_a_wrapper_around_the_librarys_handler_is_not_the_handler():
    code = project("client.$0signOut()", "post").replace("made.POST", "logged(made.POST)")
    code = code.replace("const made", 'import { logged } from "../../../../logged"\nconst made')
    check_handler(f"{code}--- logged.ts\nexport const logged = (inner) => async (request) => inner(request)\n", "exact")
