"""Installs the plugin's managed runtime into the given directory, and prints its path."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path


def main() -> None:
    directory = Path(sys.argv[1]).absolute()
    # Importing the plugin imports Limnoria, which fills the cwd with directories and complains.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        contextlib.chdir(scratch),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        from limnoria_copilot.core.errors import Trouble
        from limnoria_copilot.runtime.install import install

        try:
            executable = install(directory)
        except Trouble as trouble:
            sys.exit(f"Could not install the Copilot runtime: {trouble.detail}")
    print(executable)


if __name__ == "__main__":
    main()
