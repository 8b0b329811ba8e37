"""Find the names that a restored archive brought, and who may hand one to its owner."""

from collections import defaultdict

from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.accounts.services.passwords import placeholders
from annotator.db.fields import ByCodePoint
from annotator.projects.models import Membership, Project, Rank
from annotator.transfer.services.tables import ARCHIVED
from expansion.errors import InputError


def placeholders_in(project: Project) -> QuerySet[User]:
    here = [pk for pk, projects in _projects_by_placeholder().items() if project.pk in projects]
    return placeholders().filter(pk__in=here).order_by(ByCodePoint("username"))


def placeholder_to_hand_over(manager: User, project: Project, name: str) -> User:
    """Return the placeholder if the manager runs all its projects: anybody can forge an archive."""
    user = placeholders().filter(username=name).first()
    projects = _projects_by_placeholder()[user.pk] if user else set()
    if user is None or project.pk not in projects:
        raise InputError(f"This project has no unclaimed name “{name}”.")
    managed = Membership.objects.filter(user=manager, rank=Rank.MANAGER, project__in=projects)
    if managed.count() < len(projects):
        raise InputError(
            f"The name {name} is also on work in a project that {manager.username} does not manage."
            " The installation’s administrator can hand it over, with a password link."
        )
    return user


def _projects_by_placeholder() -> dict[int, set[int]]:
    found: dict[int, set[int]] = defaultdict(set)
    ids = list(placeholders().values_list("pk", flat=True))
    for label, way in ARCHIVED.items():
        model = apps.get_model(label)
        for field in model._meta.concrete_fields:
            # A column without an index only repeats another table's.
            if field.related_model is User and field.db_index:
                rows = model._base_manager.filter(**{f"{field.name}__in": ids}).order_by()
                for user_id, project_id in rows.values_list(field.name, way).distinct():
                    found[user_id].add(project_id)
    return found
