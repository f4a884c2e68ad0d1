"""Generated URL configurations go through our matcher and through Django's resolver: both must choose one view."""

import random
import types

import pytest
from django.conf import settings
from django.urls import Resolver404, resolve

from fixtures import opened
from seamline.workspace import Position

WORDS = ("books", "users", "new", "me")
UUID = "123e4567-e89b-42d3-a456-426614174000"
VALUES = ("7", "2024", "a-b", "x.y", UUID, *WORDS)
CONVERTERS = ("<{}>", "<int:{}>", "<slug:{}>", "<uuid:{}>", "<int:{}>-b", "<path:{}>")
GROUPS = (r"(?P<{}>\d+)", r"(?P<{}>[^/.]+)", r"(?P<{}>\d{{4}})", "(?:new|me)", r"(?P<{}>\w+)\.y", "(?P<{}>.+)")


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.views = 0
        self.shapes = []

    def entry(self, above):
        """A pattern's source. Each starts with a word, since a link needs some static text in common."""
        pick, is_regex = self.random.choice, self.random.random() < 0.5
        is_include = len(above) < 3 and self.random.random() < 0.25
        variable = (GROUPS if is_regex else CONVERTERS)[: -1 if is_include else None]
        parts = [pick(WORDS)]
        for position in range(self.random.randint(0, 2 - is_include)):
            parts.append(pick((pick(WORDS), pick(variable), pick(variable))).format(f"p{len(above) + position}"))
            if "path:" in parts[-1] or ".+" in parts[-1]:
                break
        route = "^" * is_regex + "/".join(parts)
        if is_include:
            route, view = route + "/", f"include([{', '.join(self.entry(above + parts) for _ in range(3))}])"
        else:
            route += pick(("/$", "/$", "$", "/?$", "/", r"/(?:new/)?$") if is_regex else ("/", "/", ""))
            self.views += 1
            self.shapes.append(above + parts)
            view = f"view_{self.views}"
        return f"{'re_path' if is_regex else 'path'}({route!r}, {view})"

    def configuration(self):
        entries = ",\n".join(self.entry([]) for _ in range(12))
        views = "".join(f"def view_{number + 1}(request): ...\n" for number in range(self.views))
        return f"from django.urls import include, path, re_path\n{views}urlpatterns = [\n{entries}\n]\n"

    def url(self):
        pick = self.random.choice
        parts = [part if part in WORDS else pick(VALUES) for part in pick(self.shapes)]
        return "/" + "/".join(parts + pick(([], [], [], [pick(VALUES)]))) + pick(("/", ""))


def chosen_by_django(configuration, url):
    """As with `APPEND_SLASH`: a path that matches nothing is tried again with a slash."""
    for attempt in (url, url.rstrip("/") + "/"):
        try:
            return resolve(attempt, configuration).func.__name__
        except Resolver404:
            continue
    return None


@pytest.mark.parametrize("seed", range(20))
def test_we_choose_the_view_that_django_does(seed):
    if not settings.configured:
        settings.configure(USE_I18N=False)
    generator = Generator(seed)
    source = generator.configuration()
    urls = [generator.url() for _ in range(60)]
    configuration = types.ModuleType("urls")
    exec(source, vars(configuration))
    expected = {url: chosen_by_django(configuration, url) for url in urls}
    assert len(set(expected.values())) > 3
    client = "".join(f'fetch("{url}")\n' for url in expected)
    with opened(f'--- settings.py\nROOT_URLCONF = "urls"\n--- urls.py\n{source}--- app.js\n{client}') as fixture:
        file = (fixture.root / "app.js").as_posix()
        answers = (fixture.workspace.handler(Position(file, line, 8)) for line in range(len(expected)))
        found = [answer.targets[0].name if answer.targets else None for answer in answers]
    assert dict(zip(expected, found, strict=True)) == expected, source
