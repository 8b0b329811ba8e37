import hashlib
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from annotator import installation
from annotator.db.configuration import database_settings

django_stubs_ext.monkeypatch()  # lets type annotations subscript Django's classes

HOME = installation.home()
_PACKAGE = Path(__file__).parent
# A wheel has templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = installation.secret_key()
DEBUG = False
PUBLIC_ORIGIN = installation.public_origin()
_IS_PUBLIC = bool(PUBLIC_ORIGIN)
# With the public name alone, a proxy that hides it is noticed before it spoils a link.
ALLOWED_HOSTS = [urlsplit(PUBLIC_ORIGIN).hostname] if _IS_PUBLIC else ["127.0.0.1", "localhost"]
NAMED_ORIGIN = PUBLIC_ORIGIN  # `serve --host` sets it too, and allows that host

# Whether a request was encrypted is settled by the server, which knows whom it came from.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _IS_PUBLIC
SECURE_SSL_HOST = urlsplit(PUBLIC_ORIGIN).netloc or None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _IS_PUBLIC else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _IS_PUBLIC
CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN] if _IS_PUBLIC else []

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular_sidecar",
    "annotator.api",
    "annotator.projects",
    "annotator.jobs",
    "annotator.lexicon",
    "annotator.texts",
    "annotator.annotations",
    "annotator.corpora",
    "annotator.labelers",
    "annotator.proposals",
    "annotator.transfer",
    "annotator.teams",
    "annotator.crowds",
    "annotator.accounts",
    "annotator.members",
    "annotator.comments",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    *(["annotator.web.middleware.log_requests"] if _IS_PUBLIC else []),
    "annotator.web.middleware.note_arrival",
    "annotator.web.middleware.protective_headers",
    "annotator.web.resubmissions.deduplicate_forms",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.web.middleware.LoginRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.jobs.services.full_disk.FullDiskMiddleware",
    "annotator.lexicon.views.removed.RemovedEntryMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.web.middleware.page_context",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
        },
    }
]

DATABASES = {"default": database_settings()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# By kind. jobs/services/kinds.py says which may run side by side.
JOB_STEPS = {
    "lexicon": "annotator.transfer.services.lexicons.load",
    "import": "annotator.transfer.services.importer.load",
    "parse": "annotator.annotations.services.parses.parse_in_slices",
    "assign": "annotator.teams.services.assignments.fill",
    "guess": "annotator.teams.services.guesses.renew_guesses",
    "crowd": "annotator.crowds.services.items.prepare",
    "tidy": "annotator.transfer.services.deletion.tidy",
    "purge": "annotator.transfer.services.purge.purge",
    "index": "annotator.transfer.services.indexes.index_project",
    "expand": "annotator.proposals.services.jobs.expand",
    "seed": "annotator.proposals.services.jobs.add_seed",
    "corpus": "annotator.proposals.services.corpus_growth.prepare_corpora",
    "train": "annotator.proposals.services.jobs.retrain",
    "links": "annotator.proposals.services.link_queue.order_links",
    "units": "annotator.proposals.services.unit_search.find_units",
    "demo": "annotator.transfer.services.demo.build",
}
JOB_SLICE_SECONDS = 3.0  # so long a job keeps its place, before others pass it or it gives way
# People's work that is no annotation, with its way to its document. Undoing an import spares it.
WORK_ON_DOCUMENTS = {
    "discussion.Thread": "instance__document",
    "annotations.Hold": "sentence__document",
    "team.Mark": "lease__item__document",
    "crowd.Item": "document",
    "crowd.Answer": "lease__item__document",
}
UNDO_STEPS = {
    "import": "annotator.transfer.services.retraction.retract"
}  # by the kind of the event

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator.api.negotiation.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "annotator.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.errors.answer_to",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Frameloom’s API",
    "VERSION": "1",
    "DESCRIPTION": (
        "All that the pages can do. A script sends `Authorization: Bearer <token>`, with a token"
        " from [API tokens](/api/tokens/). Requests from this page are real, and are made as you."
    ),
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
}

# In files, so that they hold for all web workers: each crowd worker's pace, and answers to forms.
CACHES = {
    name: {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / folder,
    }
    for name, folder in (("default", "paces"), ("forms", "forms"))
}

SESSION_ENGINE = "annotator.accounts.sessions"
AUTHENTICATION_BACKENDS = ["annotator.accounts.sessions.Backend"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "start"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Browsers share cookies between the ports of a host, and so between installations.
_INSTALLATION = hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]
_OURS_ALONE = "__Host-" if _IS_PUBLIC else ""  # no other site of the same domain can set these
SESSION_COOKIE_NAME = f"{_OURS_ALONE}frameloom_session_{_INSTALLATION}"
CSRF_COOKIE_NAME = f"{_OURS_ALONE}frameloom_csrf_{_INSTALLATION}"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

DATA_UPLOAD_MAX_MEMORY_SIZE = 30_000_000  # the longest paste, once a browser has encoded it
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000  # a tick for each of FrameNet's frames
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

STATICFILES_DIRS = [_ASSETS / "static"]
# The address changes with any of the files, so browsers can keep them and never ask again.
_STATIC = b"".join(path.read_bytes() for path in sorted(STATICFILES_DIRS[0].rglob("*.*")))
_STATIC += version("drf-spectacular-sidecar").encode()
STATIC_URL = f"/static/{hashlib.sha256(_STATIC).hexdigest()[:12]}/"
WHITENOISE_USE_FINDERS = True
# Swagger UI brings a page that we do not use, and static files get no security policy.
WHITENOISE_MIMETYPES = {".html": "text/plain"}
WHITENOISE_MAX_AGE = 365 * 24 * 3600

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "timed": {
            "class": "annotator.accounts.services.logs.WithoutSecrets",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "root": {"handlers": ["terminal"], "level": "ERROR"},
    "loggers": {
        "annotator": {"level": "INFO" if _IS_PUBLIC else "ERROR"},
        "django": {"level": "ERROR"},
        "django.security": {"level": "WARNING" if _IS_PUBLIC else "ERROR"},
    },
}
