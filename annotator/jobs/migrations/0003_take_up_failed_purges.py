from typing import Any

from django.db import migrations


def take_up(apps: Any, schema_editor: object) -> None:
    """Up to version 0.3.0 these jobs could fail for good, and a purge named no documents."""
    jobs, documents = apps.get_model("jobs.Job").objects, apps.get_model("texts.Document").objects
    failed = jobs.filter(kind__in=("tidy", "purge", "index"), state="failed")
    failed.update(state="waiting", failure="", attempts=0, finished=None, dismissed=False)
    for job in jobs.filter(kind="purge", state__in=("waiting", "running")):
        ours = documents.filter(project=job.project_id)
        # A project that has been given new text since is in use again, and that text stays.
        if not job.arguments.get("whole") or ours.filter(ready=True).exists():
            hidden = ours.filter(ready=False)
            if not job.arguments.get("whole"):
                hidden = hidden.filter(source__digest__startswith="purged-")
            job.title = "Purging a document"
            job.arguments = {"documents": list(hidden.values_list("name", flat=True))}
            job.save()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_the_table_is_the_queue"), ("texts", "0005_corpora")]

    operations = [migrations.RunPython(take_up, migrations.RunPython.noop)]
