from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("team", "0002_collected_leases")]
    operations = [
        migrations.AlterModelOptions("assignment", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("assignee", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("item", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("lease", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("mark", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("dispute", {"ordering": ["pk"]}),
    ]
