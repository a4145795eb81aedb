"""`python -m cellsight`."""

from cellsight.apps.cli import main

raise SystemExit(main())
