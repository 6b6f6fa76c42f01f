"""`python -m toolglass`, for when the command is not on the PATH."""

from toolglass.cli import main

main()
