"""The `vnpu` command, for an installation by pip."""
import os
import signal
import sys

from . import _installation


def main() -> None:
    # Python ignores these, and the command and its children would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(_installation.command(), ["vnpu", *sys.argv[1:]])


if __name__ == "__main__":
    main()
