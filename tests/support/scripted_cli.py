"""The `cellsight` command on the scripted back end, for tests that need a process of its own."""

from scripted import scripted_agent

import cellsight
from cellsight.apps.cli import main

if __name__ == "__main__":
    cellsight.Agent = scripted_agent
    raise SystemExit(main())
