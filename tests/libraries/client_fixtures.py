"""For client libraries: what the code at the cursor sends, with no server to send it to."""

from tests.fixtures import opened


def check_request(text, expected):
    """`expected` is "METHOD url", or None where the cursor is on no request."""
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        sent = None if answer.status == "not-a-request" else f"{answer.method} {answer.url}"
        assert sent == expected, answer
