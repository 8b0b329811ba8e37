from django.conf import settings
from django.db import models


class Link(models.Model):
    """An address with a secret in it. Only a hash of the secret is kept."""

    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    class Meta:
        abstract = True


class ResetLink(Link):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")


class Attempt(models.Model):
    """One try, which counts against a rate limit until it expires."""

    key = models.CharField(max_length=64, db_index=True)
    expires = models.DateTimeField(db_index=True)
