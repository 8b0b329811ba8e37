"""The app's settings, with a data folder and a database that are nobody's real ones."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="frameloom-tests-")
os.environ["FRAMELOOM_HOME"] = _home.name
os.environ.pop("DATABASE_URL", None)

from annotator.db.configuration import postgresql_settings  # noqa: E402
from annotator.settings import *  # noqa: E402, F403
from tests.rigs.databases import server_url  # noqa: E402

if server_url():
    DATABASES = {"default": postgresql_settings(server_url())}

JOB_SLICE_SECONDS = float("inf")  # the order of jobs must not depend on the machine's speed
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
