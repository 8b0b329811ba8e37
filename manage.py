"""Django's commands, for developers. Users have `frameloom manage`."""

import sys

from annotator.cli import main

if __name__ == "__main__":
    main(["manage", *sys.argv[1:]])
