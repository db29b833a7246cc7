"""The `engine` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command that the process's arguments ask for, and gives its exit code."""
    # The command handles Ctrl-C itself. Python's handler would only note it for later.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["engine", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
