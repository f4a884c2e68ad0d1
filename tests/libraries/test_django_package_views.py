import pytest

from fixtures import check_tables

PROJECT = """
--- mysite/__init__.py
--- mysite/settings.py
ROOT_URLCONF = "shop.urls"
--- shop/__init__.py
--- shop/models.py
from django.db import models
class Tag(models.Model): ...
class Log(models.Model): ...
--- shop/urls.py
import django_filters, django_tables2, extra_views
from django import forms
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import path
from django.views import View, generic
from django.views.generic.edit import BaseDeleteView
from django_filters.views import FilterView
from .models import Log, Tag
class TagForm(forms.ModelForm):
    class Meta:
        model = Tag
class TagFilter(django_filters.FilterSet):
    class Meta:
        model = Tag
class Member(LoginRequiredMixin): ...
class Paged(View):
    def get_paginate_by(self, queryset): return 10
class Base(Member, SuccessMessageMixin, {bases}): ...
class Page(Base):
    {body}
urlpatterns = [path("page", Page.as_view())]
--- web/app.js
fetch("$0/page", {{ method: "{method}" }})
"""


@pytest.mark.parametrize(
    ("bases", "body", "method", "access"),
    [
        ("Paged, FilterView", "model = Tag", "GET", "read"),
        ("FilterView", "filterset_class = TagFilter", "GET", "read"),
        ("django_tables2.SingleTableMixin, FilterView", "queryset = Tag.objects.all()", "GET", "read"),
        ("django_tables2.views.SingleTableView", "model = Tag", "GET", "read"),
        ("generic.WeekArchiveView", "model = Tag", "GET", "read"),
        ("generic.DetailView", "model = Tag", "GET", "read"),
        ("generic.CreateView", "form_class = TagForm", "POST", "write"),
        ("generic.UpdateView", "model = Tag", "POST", "read-write"),
        ("BaseDeleteView", "model = Tag", "POST", "read-write"),
    ],
)
def test_a_known_view_behind_the_projects_mixins(bases, body, method, access):
    answer = check_tables(PROJECT.format(bases=bases, body=body, method=method), {"shop_tag": access})
    assert not answer.caveats


@pytest.mark.parametrize(
    ("body", "expected"),
    [("model = Tag", {"shop_tag": "unknown"}), ("form_class = TagForm", {"shop_tag": "unknown"}), ("pass", {})],
)
def test_a_view_of_a_package_with_no_model_says_so(body, expected):
    answer = check_tables(PROJECT.format(bases="extra_views.ModelFormSetView", body=body, method="POST"), expected)
    assert any("`extra_views.ModelFormSetView`" in line for line in answer.caveats)


OTHERS = """
--- mysite/settings.py
ROOT_URLCONF = "shop.urls"
--- shop/models.py
from django.db import models
class Tag(models.Model): ...
class Log(models.Model): ...
--- shop/urls.py
from django.contrib.syndication.views import Feed
from django.urls import path
from nested import WritableModelSerializer
from rest_framework.generics import CreateAPIView
from shop.models import Log, Tag
class News(Feed):
    def items(self): return Tag.objects.all()
    def item_title(self, item): return Log.objects.count()
class TagSerializer(WritableModelSerializer):
    class Meta:
        model = Tag
class Tags(CreateAPIView):
    serializer_class = TagSerializer
def leave(request): request.account.owner.delete()
urlpatterns = [path("news", News()), path("tags", Tags.as_view()), path("leave", leave)]
--- web/app.js
"""


def test_a_feed_reads_its_items_and_describes_them():
    check_tables(OTHERS + 'fetch("$0/news")', {"shop_tag": "read", "shop_log": "read"})


def test_a_package_s_model_serializer_saves_its_model_and_may_do_more():
    (caveat,) = check_tables(OTHERS + 'fetch("$0/tags", { method: "POST" })', {"shop_tag": "write"}).caveats
    assert "`nested.WritableModelSerializer`" in caveat


def test_deleting_an_unknown_row_does_not_pass_for_no_tables():
    (caveat,) = check_tables(OTHERS + 'fetch("$0/leave")', {}).caveats
    assert "owner.delete` could not be followed" in caveat
