"""The entry point of the ``eigenregions`` command, from a checkout or an installed package."""

import sys
from pathlib import Path

# The wheel claims only the name ``eigenregions``; this makes ``engine`` and ``db`` importable.
sys.path.insert(0, str(Path(__file__).parent))


def main() -> None:
    """Run the command line."""
    from engine.commands.main import main as run

    run()


if __name__ == "__main__":
    main()
