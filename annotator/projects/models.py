import uuid

from django.conf import settings
from django.db import models


class Project(models.Model):
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=16)
    # Names the project in a browser's storage, where ids of other installations could clash.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    created = models.DateTimeField(auto_now_add=True)


class Rank(models.IntegerChoices):
    """Each may do all that those before it may."""

    VIEWER = 1
    ANNOTATOR = 2
    CURATOR = 3
    MANAGER = 4


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    rank = models.PositiveSmallIntegerField(choices=Rank)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]


class Event(models.Model):
    """The history of everything but annotations, which have revisions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=20)
    summary = models.TextField()
    details = models.JSONField(default=list)  # lines of text
