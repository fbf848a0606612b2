"""The entry point of the ``eigenregions`` command, from a checkout or an installed package."""

import sys
from pathlib import Path


def main() -> None:
    """Run the command line."""
    sys.path.insert(0, str(Path(__file__).parent))
    from engine.commands.main import main as run

    run()


if __name__ == "__main__":
    main()
