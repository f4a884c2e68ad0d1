"""Inertia's forms. Its router is held against the real one in the differential suite."""

import pytest

from tests.libraries.client_fixtures import check_request


@pytest.mark.parametrize(
    ("body", "package", "sent"),
    [
        ("const { post } = useForm({}); post('$0/books')", "@inertiajs/react", "POST /books"),
        ("useForm({}).transform((data) => data).put('$0/books/1')", "@inertiajs/vue3", "PUT /books/1"),
        ("useForm({}).submit('patch', '$0/books/1')", "@inertiajs/react", "PATCH /books/1"),
        ("router.visit('$0/books')", "@inertiajs/vue3", "GET /books"),
        ("router.visit('$0/books')", "vue-router", None),
    ],
)
def test_what_is_sent(body, package, sent):
    check_request(
        f"--- a.ts\nimport {{ router, useForm }} from '{package}'\nexport function save() {{ {body} }}\n", sent
    )
