from django.db import migrations

from annotator.db import fields


class Migration(migrations.Migration):
    dependencies = [("lexicon", "0008_unit_suffixes")]
    operations = [
        # Up to 0.3.0 the field had `db_index`, whose B-tree on PostgreSQL refuses a long word.
        migrations.RunSQL("DROP INDEX IF EXISTS lexicon_lexicalunit_first_word_b82771ca"),
        migrations.AddIndex(
            "lexicalunit", fields.Index(fields=["first_word"], name="by_first_word")
        ),
    ]
