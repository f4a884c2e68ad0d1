import textwrap

import pytest

from fixtures import check_models, check_tables

PROJECT = """
--- mysite/__init__.py
--- mysite/settings.py
ROOT_URLCONF = "shop.urls"
--- shop/__init__.py
--- shop/models.py
from django.conf import settings
from django.db import models
class BookQuerySet(models.QuerySet):
    def by_team(self, name):
        return self.filter(author__team__name=name)
class TaggedManager(models.Manager):
    def get_queryset(self):
        return super().get_queryset().prefetch_related("tags")
    def publish(self):
        return self.create()
class Team(models.Model): ...
class Tag(models.Model): ...
class Log(models.Model): ...
class Author(models.Model):
    team = models.ForeignKey(Team, on_delete=models.CASCADE)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
class Book(models.Model):
    author = models.ForeignKey("Author", on_delete=models.CASCADE, related_name="books")
    tags = models.ManyToManyField("shop.Tag")
    objects = BookQuerySet.as_manager()
    tagged = TaggedManager()
    both = TaggedManager.from_queryset(BookQuerySet)()
class Review(models.Model):
    book = models.ForeignKey(Book, on_delete=models.CASCADE)
    def save(self, *args, **kwargs):
        Log.objects.create()
        super().save(*args, **kwargs)
class Comic(Book): ...
"""


def tables(spelled):
    """`book:r` reads the shop's table of books; a name with an underscore in front is another app's."""
    access = {"r": "read", "w": "write", "rw": "read-write"}
    pairs = (one.split(":") for one in spelled.split())
    return {name[1:] if name[0] == "_" else f"shop_{name}": access[kind] for name, kind in pairs}


def test_table_names():
    check_models(
        """
        --- apps/__init__.py
        --- apps/store/__init__.py
        --- apps/store/apps.py
        from django.apps import AppConfig
        class Config(AppConfig):
            name = "apps.store"
            label = "retail"
        --- apps/store/models/__init__.py
        --- apps/store/models/goods.py
        from django.db import models
        from vendor.models import TreeModel
        from pydantic import BaseModel
        class Stamped(models.Model):
            class Meta:
                abstract = True
        class OrderLine(Stamped): ...
        class Named(Stamped):
            class Meta(Stamped.Meta):
                db_table = "custom"
        class Recent(Named):
            class Meta:
                proxy = True
        class Child(Named): ...
        class Moved(models.Model):
            class Meta:
                app_label = "legacy"
        class Unnamed(models.Model):
            class Meta:
                db_table = compute()
        class Node(TreeModel):
            name = models.CharField()
        class Payload(BaseModel): ...
        class Length(models.Func):
            output_field = models.IntegerField()
        --- apps/blog/models.py
        from apps.store.models.goods import Stamped
        class Post(Stamped): ...
        """,
        {
            "OrderLine": "retail_orderline",
            "Named": "custom",
            "Recent": "custom",
            "Child": "retail_child",
            "Moved": "legacy_moved",
            "Unnamed": None,
            "Node": "retail_node",
            "Post": "blog_post",
        },
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Book.objects.filter(author=1, author__in=[], author__id=2)", "book:r"),
        ("Book.objects.filter(author__team__name='x')", "book:r author:r team:r"),
        ("Book.objects.filter(Q(title='a') | ~Q(tags__name='b'))", "book:r book_tags:r tag:r"),
        ("Book.objects.select_related('author')", "book:r author:r"),
        ("Author.objects.annotate(n=Count('books'))", "author:r book:r"),
        ("Book.objects.values('review__stars')", "book:r review:r"),
        ("Book.objects.filter(pk=1).update(title='x')", "book:w"),
        ("Book.objects.filter(author__name='x').delete()", "book:w author:r book_tags:w comic:w review:w"),
        ("await Tag.objects.acreate()", "tag:w"),
        ("Tag.objects.get_or_create(name='x')", "tag:rw"),
        ("Tag(name='x').save()", "tag:w"),
        ("Tag(name='x')", ""),
        ("Review.objects.create()", "review:w log:w"),
        ("Book.objects.all().by_team('x')", "book:r author:r team:r"),
        ("Book.tagged.count()", "book:r book_tags:r tag:r"),
        ("Book.tagged.publish()", "book:w"),
        ("Book.both.by_team('x')", "book:r author:r team:r book_tags:r tag:r"),
        ("Comic.objects.first()", "comic:r book:r"),
        ("Book.objects.get().author.team", "book:r author:r team:r"),
        ("Book.objects.get().author_id", "book:r"),
        ("Book.objects.get().tags.add(1)", "book:r book_tags:w"),
        ("[one.delete() for one in Book.objects.get().review_set.all()]", "book:r review:rw"),
        ("get_object_or_404(Author, team__name='x').books.create()", "author:r team:r book:w"),
        ("get_user_model().objects.get().author", "_auth_user:r author:r"),
        ("request.user.groups.all()", "_auth_group:r _auth_user_groups:r"),
        ("apps.get_model('shop', 'Tag').objects.all()", "tag:r"),
        ("Book.objects.raw('select * from shop_book join old on 1')", "book:r _old:r"),
        ("with connection.cursor() as c: c.execute(f'delete from {Tag._meta.db_table}')", "tag:w"),
        ("Registry.objects.filter().delete()", ""),
    ],
)
def test_operations(body, expected):
    code = f"""
        --- shop/work.py
        from django.apps import apps
        from django.contrib.auth import get_user_model
        from django.db import connection
        from django.db.models import Count, Q
        from django.http import HttpRequest
        from django.shortcuts import get_object_or_404
        from .models import *
        class Registry(dict):
            objects = Manager()
        async def w$0ork(request: HttpRequest):
            {body}
        """
    check_tables(PROJECT + textwrap.dedent(code), tables(expected))


def test_a_swapped_user_model():
    check_tables(
        """
        --- settings.py
        ROOT_URLCONF = "urls"
        AUTH_USER_MODEL = "people.Person"
        --- people/models.py
        from django.contrib.auth import get_user_model, models
        from django.http import HttpRequest
        class Person(models.AbstractUser): ...
        def j$0oin(request: HttpRequest):
            request.user
            get_user_model().objects.create_user("a").groups.add(1)
        """,
        {"people_person": "read-write", "people_person_groups": "write"},
    )


VIEWS = """
--- shop/urls.py
from django import forms
from django.urls import path
from django.views import generic
from rest_framework import generics, routers, serializers, viewsets
from .models import *
class AuthorOut(serializers.ModelSerializer):
    team_name = serializers.CharField(source="team.name")
    class Meta:
        model = Author
        fields = ["team_name", "user"]
class BookOut(serializers.ModelSerializer):
    author = AuthorOut()
    stars = serializers.SerializerMethodField()
    class Meta:
        model = Book
        fields = ["author", "stars"]
    def get_stars(self, book):
        return book.review_set.count()
class BookBrief(serializers.ModelSerializer):
    class Meta:
        model = Book
        fields = ["author"]
class Books(viewsets.ModelViewSet):
    queryset = Book.objects.all()
    def get_serializer_class(self):
        return BookOut if self.action == "retrieve" else BookBrief
    def perform_destroy(self, instance):
        Log.objects.create()
        super().perform_destroy(instance)
class Authors(generics.ListAPIView):
    queryset = Author.objects.select_related("team")
class TagForm(forms.ModelForm):
    class Meta:
        model = Tag
class NewTag(generic.CreateView):
    form_class = TagForm
class DropTeam(generic.DeleteView):
    model = Team
class Mine(generic.ListView):
    def get_queryset(self):
        return self.request.user.author.books.all()
router = routers.SimpleRouter()
router.register("books", Books)
urlpatterns = router.urls + [
    path("authors", Authors.as_view()),
    path("tags", NewTag.as_view()),
    path("teams/<pk>", DropTeam.as_view()),
    path("mine", Mine.as_view()),
]
"""


@pytest.mark.parametrize(
    ("method", "url", "expected"),
    [
        ("GET", "/books/", "book:r"),
        ("GET", "/books/1/", "book:r author:r team:r review:r"),
        ("POST", "/books/", "book:w"),
        ("PATCH", "/books/1/", "book:rw"),
        ("DELETE", "/books/1/", "book:rw log:w book_tags:w comic:w review:w"),
        ("GET", "/authors", "author:r team:r"),
        ("GET", "/tags", ""),
        ("POST", "/tags", "tag:w"),
        ("POST", "/teams/1", "team:rw author:w book:w book_tags:w comic:w review:w"),
        ("GET", "/mine", "author:r book:r"),
    ],
)
def test_generic_views(method, url, expected):
    check_tables(f'{PROJECT}{VIEWS}--- web/app.js\nfetch("$0{url}", {{ method: "{method}" }})\n', tables(expected))


@pytest.mark.parametrize("serializer", ["", "serializer_class = import_string(settings.TAG_SERIALIZER)"])
def test_a_view_whose_serializer_is_not_known_writes_its_model(serializer):
    views = f"""--- shop/urls.py
from rest_framework import routers, viewsets
from .models import *
class Tags(viewsets.ModelViewSet):
    queryset = Tag.objects.all()
    {serializer}
router = routers.SimpleRouter()
router.register("tags", Tags)
urlpatterns = router.urls
--- web/app.js
fetch("$0/tags/1/", {{ method: "PUT" }})
"""
    assert "serializer is not known" in check_tables(PROJECT + views, tables("tag:rw")).caveats[0]


def test_what_guards_a_view_is_marked_as_injected():
    code = """
        --- shop/urls.py
        from functools import wraps
        from django.urls import path
        from rest_framework import permissions, views
        from .models import *
        def audited(level):
            def decorate(method):
                @wraps(method)
                def wrapper(view, request):
                    Log.objects.create()
                    return method(view, request)
                return wrapper
            return decorate
        class InTeam(permissions.BasePermission):
            def has_permission(self, request, view):
                return Team.objects.exists()
        class Tags(views.APIView):
            permission_classes = [InTeam]
            @audited(1)
            def g$0et(self, request):
                return Tag.objects.all()
        urlpatterns = [path("tags", Tags.as_view())]
        """
    answer = check_tables(PROJECT + textwrap.dedent(code), tables("tag:r team:r log:w"))
    assert [table.name for table in answer.tables if not table.injected] == ["shop_tag"]


@pytest.mark.parametrize("setting", ["", 'AUTH_USER_MODEL = "people.Person"'])
def test_a_model_may_extend_the_user_model(setting):
    check_models(
        f"""
        --- settings.py
        ROOT_URLCONF = "urls"
        {setting}
        --- people/models.py
        from django.contrib.auth.models import AbstractUser
        class Person(AbstractUser): ...
        --- staff/models.py
        from django.contrib.auth import get_user_model
        from django.db import models
        class Clerk(get_user_model()):
            class Meta:
                proxy = True
        class Desk(models.Model):
            clerk = models.ForeignKey("Clerk")
        """,
        {"Person": "people_person", "Clerk": "people_person" if setting else "auth_user", "Desk": "staff_desk"},
    )
