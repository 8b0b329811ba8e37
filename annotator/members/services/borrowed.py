"""A labeler gives away what it has learned, so a change of members may end its borrowing."""

from django.contrib.auth.models import User

from annotator.jobs.services.queue import retrain_soon
from annotator.labelers.models import latest_version, model_path
from annotator.labelers.services.examples import teachers_of
from annotator.labelers.services.options import possible_source_projects
from annotator.projects.models import Project
from annotator.projects.services.access import a_manager_of


def forget_borrowed(user: User) -> None:
    """Drop each labeler in the user's projects that has learned from a project closed to them."""
    for project in Project.objects.filter(memberships__user=user):
        lenders = set(teachers_of(latest_version(project))) - {project.pk}
        if lenders and possible_source_projects(project).filter(pk__in=lenders).count() < len(
            lenders
        ):
            model_path(project).unlink(missing_ok=True)
            retrain_soon(a_manager_of(project))
