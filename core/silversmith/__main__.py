"""Run the command line as ``python -m silversmith``."""

from silversmith.cli.main import main

if __name__ == "__main__":
    main(prog_name="silversmith")
