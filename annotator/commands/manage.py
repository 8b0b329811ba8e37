from argparse import Namespace

from django.core.management import execute_from_command_line

from annotator import installation
from annotator.commands.backups import prepare_to_migrate
from annotator.transfer.services.postgresql import naming_failures

_ONLY_LOOKING = {"--plan", "--check", "--help", "-h"}


def manage(options: Namespace) -> None:
    installation.use_settings()
    if options.arguments[:1] == ["migrate"] and _ONLY_LOOKING.isdisjoint(options.arguments):
        prepare_to_migrate()
    with naming_failures():
        execute_from_command_line(["frameloom manage", *options.arguments])
