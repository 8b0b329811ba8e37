"""Run `frameloom manage`, which hands its arguments to Django."""

from argparse import Namespace

from django.core.management import execute_from_command_line

from annotator import installation
from annotator.commands.backups import prepare_to_migrate
from annotator.transfer.services.postgresql import naming_failures

_READ_ONLY_FLAGS = {"--plan", "--check", "--help", "-h"}


def manage(options: Namespace) -> None:
    installation.use_settings()
    if options.arguments[:1] == ["migrate"] and _READ_ONLY_FLAGS.isdisjoint(options.arguments):
        prepare_to_migrate()
    with naming_failures():
        execute_from_command_line(["frameloom manage", *options.arguments])
