import uuid

import django.db.models.deletion
from django.db import migrations, models

from annotator.db import fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_workbench"),
        ("texts", "0005_corpora"),
    ]

    operations = [
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", fields.TextField()),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("text_column", fields.TextField(blank=True)),
                ("layout", models.CharField(default="auto", max_length=10)),
                ("sentences", models.PositiveIntegerField(null=True)),
                ("parsed", models.PositiveIntegerField(default=0)),
                ("problem", fields.TextField(blank=True)),
                ("examples_for", models.UUIDField(null=True)),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.event",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corpora",
                        to="projects.project",
                    ),
                ),
                (
                    "source",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corpus",
                        to="texts.source",
                    ),
                ),
            ],
        ),
    ]
