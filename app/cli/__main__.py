"""`python -m app.cli` is `nearkin`."""

from app.cli import main

if __name__ == "__main__":
    main()
