"""Run the command line as `python -m mlplr`."""

from mlplr.cli import main

if __name__ == "__main__":
    main(prog_name="mlplr")
