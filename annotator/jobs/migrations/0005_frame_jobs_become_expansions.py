from typing import Any

from django.db import migrations


def expand_instead(apps: Any, schema_editor: object) -> None:
    """Up to version 0.3.0 a job of its own renewed a frame's proposals. One expansion does all."""
    jobs = apps.get_model("jobs.Job").objects
    unfinished = jobs.filter(kind="frame", state__in=("waiting", "running"))
    for project in set(unfinished.values_list("project", flat=True)):
        ours = jobs.filter(project=project)
        chosen = ours.filter(kind="expand").order_by("pk").last()
        if job := unfinished.filter(project=project, cancel_requested=False).order_by("pk").last():
            ours.filter(pk=job.pk).update(
                kind="expand",
                title="Expanding the seeds",
                state="waiting",
                arguments=chosen.arguments if chosen else {"per_seed": 10},
            )
    unfinished.delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_ordering")]

    operations = [migrations.RunPython(expand_instead, migrations.RunPython.noop)]
