"""``python -m skbiomarker`` is the ``skbiomarker`` command."""

from .cli import main

if __name__ == "__main__":
    main()
