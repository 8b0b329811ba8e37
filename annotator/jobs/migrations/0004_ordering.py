from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_take_up_failed_purges")]
    operations = [migrations.AlterModelOptions("job", {"ordering": ["pk"]})]
