"""Start the Streamlit app."""

import os
import sys
from pathlib import Path

from geolect.runtime.paths import PROJECT_DIRECTORY

_STREAMLIT_OPTIONS = {
    "server.address": "127.0.0.1",
    "browser.serverAddress": "localhost",
    "browser.gatherUsageStats": "false",
    "server.showEmailPrompt": "false",
    "server.fileWatcherType": "none",
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": "false",
    "runner.magicEnabled": "false",
    "theme.base": "light",
    "theme.primaryColor": "#0072b2",
}


def serve_app(db: Path, *, port: int, open_browser: bool) -> None:
    """Serve the app on loopback until interrupted."""
    from streamlit.web.cli import main

    os.environ["GEOLECT_DB"] = str(db.absolute())
    sys.dont_write_bytecode = True  # the pages may be installed in site-packages
    options = _STREAMLIT_OPTIONS | {"server.port": str(port)}
    options |= {} if open_browser else {"server.headless": "true"}
    flags = [f"--{name}={value}" for name, value in options.items()]
    main(["run", str(PROJECT_DIRECTORY / "app" / "main.py"), *flags], prog_name="streamlit")
