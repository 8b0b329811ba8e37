from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects.access import Actor
from annotator.projects.models import Membership, Project, Rank


@transaction.atomic
def create_project(user: User, name: str, language: str) -> Actor:
    project = Project.objects.create(name=name, language=language)
    Membership.objects.create(project=project, user=user, rank=Rank.MANAGER)
    actor = Actor(user, project, Rank.MANAGER)
    actor.record("project", "Created the project.")
    return actor
