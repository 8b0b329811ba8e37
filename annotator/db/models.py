from django.db import models


class Ordered(models.Model):
    """A model whose rows come by id unless a query says otherwise, on PostgreSQL as on SQLite."""

    class Meta:
        abstract = True
        ordering = ["pk"]
