import django.db.models.deletion
from django.db import migrations, models

from annotator.db import fields


class Migration(migrations.Migration):
    dependencies = [
        ("lexicon", "0003_workbench"),
        ("projects", "0002_workbench"),
    ]

    operations = [
        *(
            migrations.AddField(
                model_name=model, name="extras", field=fields.JSONField(default=dict)
            )
            for model in ("frame", "framerelation", "framerole", "lexicalunit")
        ),
        migrations.CreateModel(
            name="SemanticType",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", fields.TextField()),
                ("definition", fields.TextField(blank=True)),
                ("abbreviation", fields.TextField(blank=True)),
                ("parents", fields.JSONField(default=list)),
                ("source_id", fields.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="semantic_types",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    fields.UniqueText(fields=("project", "name"), name="one_type_name")
                ],
            },
        ),
    ]
