from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_imported_provenance"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposal",
            name="labeler",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
