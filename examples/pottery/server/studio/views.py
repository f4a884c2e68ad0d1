from django.shortcuts import render
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.viewsets import ModelViewSet

from studio import firing
from studio.models import Firing, Glaze, Kiln, Piece


class StudioViewSet(ModelViewSet):
    @action(detail=True, methods=["post"])
    def archive(self, request, pk):
        self.get_queryset().filter(pk=pk).update(archived=True)
        return Response()


class KilnViewSet(StudioViewSet):
    queryset = Kiln.objects.all()


class GlazeViewSet(StudioViewSet):
    queryset = Glaze.objects.all()


class PieceViewSet(StudioViewSet):
    queryset = Piece.objects.all()


class FiringViewSet(StudioViewSet):
    queryset = Firing.objects.all()

    @action(detail=True, methods=["post"], url_path="start")
    def start(self, request, pk):
        planned = Firing.objects.get(pk=pk)
        planned.started = True
        planned.save()
        firing.start(planned)
        return Response()


def schedule(request):
    return render(request, "studio/schedule.html", {"firings": Firing.objects.all()})
