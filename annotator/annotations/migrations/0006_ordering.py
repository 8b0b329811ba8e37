from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotations", "0005_latest_revision")]
    operations = [
        migrations.AlterModelOptions("completion", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("coreferencechain", {"ordering": ["pk"]}),
    ]
