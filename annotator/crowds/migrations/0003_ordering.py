from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("crowd", "0002_requires_id")]
    operations = [
        migrations.AlterModelOptions("campaign", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("item", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("worker", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("lease", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("answer", {"ordering": ["pk"]}),
    ]
