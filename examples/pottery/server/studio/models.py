from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver


class Archivable(models.Model):
    archived = models.BooleanField(default=False)

    class Meta:
        abstract = True


class Kiln(Archivable):
    name = models.CharField(max_length=80)


class Glaze(Archivable):
    name = models.CharField(max_length=80)


class Firing(Archivable):
    kiln = models.ForeignKey(Kiln, on_delete=models.CASCADE)
    started = models.BooleanField(default=False)


class Piece(Archivable):
    firing = models.ForeignKey(Firing, null=True, on_delete=models.SET_NULL)
    glazes = models.ManyToManyField(Glaze)
    fired = models.BooleanField(default=False)


class Charge(models.Model):
    piece = models.ForeignKey(Piece, on_delete=models.CASCADE)


class LogEntry(models.Model):
    text = models.TextField()


@receiver(post_save, sender=Firing)
def log_firing(instance, **_):
    LogEntry.objects.create(text=f"firing {instance.pk} changed")
