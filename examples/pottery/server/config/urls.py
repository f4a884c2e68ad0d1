from django.urls import include, path
from rest_framework.routers import SimpleRouter
from studio import views

router = SimpleRouter()
router.register("kilns", views.KilnViewSet)
router.register("firings", views.FiringViewSet)
router.register("pieces", views.PieceViewSet)
router.register("glazes", views.GlazeViewSet)

urlpatterns = [
    path("api/", include(router.urls)),
    path("schedule/", views.schedule, name="schedule"),
]
