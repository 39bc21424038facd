"""`python -m kernsmith` is the `kernsmith` command."""

from kernsmith_command import main

main()
