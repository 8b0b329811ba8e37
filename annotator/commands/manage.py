from argparse import Namespace

from django.core.management import execute_from_command_line

from annotator import installation


def manage(options: Namespace) -> None:
    installation.use_settings()
    execute_from_command_line(["frameloom manage", *options.arguments])
