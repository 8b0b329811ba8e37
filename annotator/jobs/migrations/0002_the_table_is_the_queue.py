import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="due",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="job", name="worker", field=models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AddIndex(
            model_name="job", index=models.Index(fields=["state", "due"], name="jobs_in_order")
        ),
        # django-tasks-db delivered the jobs up to version 0.2.0. Their own rows say all of it.
        migrations.RunSQL("DROP TABLE IF EXISTS django_tasks_database_dbtaskresult"),
        migrations.RunSQL("DELETE FROM django_migrations WHERE app = 'django_tasks_database'"),
    ]
