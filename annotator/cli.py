"""Parse the arguments of the `frameloom` command, run it, and report its failures."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from annotator.installation import HOST_NAME
from expansion.errors import InputError
from expansion.formats import LAYOUTS, WRITABLE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _per_seed(value: str) -> int | None:
    if value == "all":
        return None
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"'{value}' is neither a number from 1 up nor 'all'")
    return int(value)


def _count(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"'{value}' is not a number from 1 up")
    return int(value)


def _list_of(kind: Callable[[str], float]) -> Callable[[str], list[float]]:
    return lambda values: sorted({kind(value.strip()) for value in values.split(",")})


def _output(value: str) -> Path:
    if value == "-":
        raise argparse.ArgumentTypeError("give a file's name; output is written whole, not piped")
    return Path(value)


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > 65535:
        raise argparse.ArgumentTypeError(f"'{value}' is not a port from 0 to 65535")
    return int(value)


def _host(value: str) -> str:
    if not re.fullmatch(HOST_NAME, value.lower()):
        raise argparse.ArgumentTypeError(f"'{value}' is not a bare host name or IPv4 address")
    return value.lower()


def _weight(value: str) -> float:
    with suppress(ValueError):
        if 0 <= float(value) <= 1000:
            return float(value)
    raise argparse.ArgumentTypeError(f"'{value}' is not a weight from 0 to 1000")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="frameloom", description="Build frame-annotated corpora from seeds.")
    parser.add_argument("--version", action="version", version=version("frameloom"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=f"annotator.commands.{module}")
        return added

    serve = command("serve", "serve", "run the web app and its workers; data in $FRAMELOOM_HOME")
    serve.add_argument("--port", type=_port, help="default: 8321, or any free one if that is taken")
    serve.add_argument(
        "--host", type=_host, metavar="NAME", help="also listen under this name, for other people"
    )
    serve.add_argument(
        "--job-workers", type=_count, default=3, metavar="N", help="jobs at once; default: 3"
    )
    serve.add_argument(
        "--web-workers", type=_count, default=1, metavar="N", help="processes for pages; default: 1"
    )
    serve.add_argument("--no-browser", action="store_true", help="do not open the app")

    reset = command("reset-password", "accounts", "print a one-time link that sets a password")
    reset.add_argument("name", metavar="NAME", help="of the account")

    manage = command("manage", "manage", "run a Django command, such as createsuperuser")
    manage.add_argument("arguments", nargs=argparse.REMAINDER)

    backup = command(
        "backup", "backups", "write the whole installation to a zip, even while in use"
    )
    backup.add_argument("file", type=_output, metavar="FILE")
    restore = command("restore", "backups", "put a backup into $FRAMELOOM_HOME")
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--replace", action="store_true", help="move the data that is there aside")

    convert = command("convert", "engine", "write a file in another format")
    convert.add_argument("input", type=Path, metavar="IN")
    convert.add_argument("--manifest", type=_output, metavar="FILE", help="also say what OUT holds")
    convert.add_argument("--parse", action="store_true", help="add a parse where there is none")

    corpus = command("corpus", "corpora", "index and parse a large text, as a pool for expand")
    corpus.add_argument("input", type=Path, metavar="IN")
    corpus.add_argument("-o", "--output", type=_output, required=True, metavar="FOLDER")
    corpus.add_argument(
        "--index-only", action="store_true", help="leave it to expand to parse what it needs"
    )

    expand = command("expand", "learning", "propose annotations like the seeds' for a pool of text")
    expand.add_argument("seeds", type=Path, metavar="SEEDS")
    expand.add_argument("pool", type=Path, metavar="POOL", help="a file, or a corpus’s folder")
    expand.add_argument("--per-seed", type=_per_seed, default=5, metavar="K|all", help="default: 5")
    expand.add_argument(
        "--similarity",
        choices=["vectors", "cooccurrence", "wordnet"],
        help="default: vectors if the language has some, else cooccurrence",
    )
    expand.add_argument("--alpha", type=_weight, help="the weight of syntax against words")

    train = command("train", "learning", "train a labeler")
    train.add_argument("files", type=Path, nargs="+", metavar="FILE")
    proposals = train.add_mutually_exclusive_group()
    proposals.add_argument(
        "--with-proposals", action="store_true", help="also learn from unreviewed machine output"
    )
    proposals.add_argument(
        "--test", type=Path, metavar="GOLD", help="learn from such output if it helps on this file"
    )

    label = command("label", "engine", "fill in the targets, frames and roles that a file lacks")
    label.add_argument("model", type=Path, metavar="MODEL")
    label.add_argument("input", type=Path, metavar="IN")

    evaluate = command("evaluate", "engine", "score predictions; prints one JSON object")
    evaluate.add_argument("gold", type=Path, metavar="GOLD")
    evaluate.add_argument("predicted", type=Path, metavar="PREDICTED")

    agreement = command("agreement", "agreement", "compare annotators; prints one JSON object")
    agreement.add_argument("first", type=Path, metavar="FILE")
    agreement.add_argument("others", type=Path, nargs="+", metavar="FILE", help="one a person")

    find = command("find", "domains", "mark the verbs of a domain, such as motion, in English text")
    find.add_argument("input", type=Path, metavar="IN")
    for name, summary in (
        ("--preset", "motion, or motion-wordnet"),
        ("--synset", "of WordNet, with all below it: travel.v.01, or a verb"),
        ("--frame", "of the lexicon or of FrameNet, widened through WordNet"),
    ):
        find.add_argument(name, action="append", default=[], metavar="NAME", help=summary)
    find.add_argument(
        "--strategy",
        type=str.lower,
        choices=["any", "predominant", "context"],
        default="predominant",
        help="which sense of a verb counts; default: predominant",
    )

    experiment = command("experiment", "experiments", "run a study; writes a table and a plot")
    of_links = (f"link-{name}" for name in ("corpora", "mixture", "roles", "targets", "features"))
    experiment.add_argument(
        "study", choices=["size", "similarity", "self-training", "unknown", *of_links]
    )
    experiment.add_argument("gold", type=Path, metavar="GOLD")
    experiment.add_argument(
        "--test", type=Path, metavar="FILE", help="default: a fifth of GOLD; for links, each tenth"
    )
    experiment.add_argument(
        "--with",
        dest="others",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a further corpus, for the studies of links",
    )
    experiment.add_argument("--pool", type=Path, metavar="FILE", help="further unlabelled text")
    for name, kind, default, summary in (
        ("--seeds", _count, "1,3,5", "seeds a lexical unit"),
        ("--k", _count, "1,3,5", "neighbours a seed"),
        ("--alphas", _weight, "0,0.55,3", "weights of syntax against words"),
    ):
        experiment.add_argument(
            name, type=_list_of(kind), default=default, metavar="LIST", help=f"{summary}: {default}"
        )

    for writer in (convert, expand, train, label, find, experiment):
        writer.add_argument("-o", "--output", type=_output, required=True, metavar="OUT")
    for writer in (convert, expand, label, find):
        writer.add_argument("--to", choices=WRITABLE, help="default: by OUT’s ending, else jsonl")
    for reader in (convert, expand, train, find, experiment):
        reader.add_argument("--lexicon", type=Path, metavar="FRAMENET_FOLDER")
    for reader in (convert, corpus, expand, train, find, experiment):
        reader.add_argument(
            "--language", type=str.lower, default="en", metavar="CODE", help="default: en"
        )
    for reader in (convert, corpus, expand, train, label, find, experiment):
        reader.add_argument("--text-column", default="", metavar="NAME", help="of a table")
        reader.add_argument(
            "--layout",
            choices=LAYOUTS,
            default="auto",
            help="of plain text: a sentence a line, or running prose; default: auto",
        )
    for learner in (expand, train, experiment):
        learner.add_argument(
            "--method",
            choices=["frameloom", "thesis"],
            default="frameloom",
            help="thesis: the published baselines, Fürstenau 2011 and Feizabadi 2018",
        )
        learner.add_argument(
            "--no-examples", action="store_true", help="do not learn from those in the definitions"
        )
    for learner in (expand, train):
        learner.add_argument(
            "--with",
            dest="others",
            action="append",
            default=[],
            metavar="FILE|framenet",
            help="also learn from another corpus, or from a sample of FrameNet",
        )
        learner.add_argument(
            "--complete",
            choices=["auto", "yes", "no"],
            default="auto",
            help="whether unlabelled words in annotated sentences are no targets; default: auto",
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        getattr(import_module(options.module), options.command.replace("-", "_"))(options)
    except InputError as error:
        sys.exit(f"frameloom: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"frameloom: {place}{error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)
