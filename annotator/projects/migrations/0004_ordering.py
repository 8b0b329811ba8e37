from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("projects", "0003_stock_postgresql")]
    operations = [
        migrations.AlterModelOptions("project", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("membership", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("event", {"ordering": ["pk"]}),
    ]
