from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotations", "0004_linking")]
    operations = [
        migrations.AddIndex(
            "instance", models.Index(fields=["project", "current"], name="latest_revision")
        ),
    ]
