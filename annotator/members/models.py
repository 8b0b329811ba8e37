from django.conf import settings
from django.db import models

from annotator.accounts.models import Link
from annotator.db import fields
from annotator.db.models import Ordered
from annotator.projects.models import Project, Rank


class Invitation(Ordered, Link):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    maker = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    rank = models.PositiveSmallIntegerField(choices=Rank)
    note = fields.TextField(blank=True)  # whom it is for, to tell links apart
    places = models.PositiveSmallIntegerField()  # how many more people it lets in
    # The name on restored work that it hands to its owner.
    placeholder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
