"""`python -m nearkin.cli` is `nearkin`."""

from nearkin.cli import main

if __name__ == "__main__":
    main()
