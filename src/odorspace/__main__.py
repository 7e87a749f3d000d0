"""``python -m odorspace``."""

from odorspace.cli import main

if __name__ == "__main__":
    main()
