"""Drive the app in headless Chromium, for its tests, screenshots and timings.

`python -m benchmarks.browser STUDY [OUTPUT_DIRECTORY]` times every page and view, and saves
screenshots.
"""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import psutil
import typer
from playwright.sync_api import Page, WebSocket, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from geolect.runtime.paths import PROJECT_DIRECTORY

PAGES = sorted(
    page.stem.replace("overview", "") for page in PROJECT_DIRECTORY.glob("app/views/[a-z]*.py")
)
_IDLE_SELECTOR = '[data-testid="stApp"][data-test-script-state="notRunning"]'
_CHART_SELECTOR = '[data-testid="stVegaLiteChart"] .marks'
_NEXT_FRAME_SCRIPT = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# A timer in the page fires after the widgets' own debounce timers, however loaded the machine is.
_DEBOUNCE_SCRIPT = "new Promise(done => setTimeout(done, 300))"
_TIMEOUT_SECONDS = 120
_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",  # GPU emulation only adds time
    "--disable-sync",
    "--no-first-run",
]


@dataclass
class AppDriver:
    """A browser page connected to a running app.

    `requests` and `errors` record all of the page's requests and JavaScript errors. `messages`
    records the WebSocket frames sent to the server, each of which may cause a rerun.
    """

    page: Page
    address: str
    server: psutil.Process
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    messages: list[object] = field(default_factory=list)
    script_state: Literal["requested", "running", "finished"] = "finished"

    def track_websocket(self, websocket: WebSocket) -> None:
        """Update `messages` and `script_state` from the frames of `websocket`."""
        websocket.on("framesent", self._handle_sent_frame)
        websocket.on("framereceived", self._handle_received_frame)

    def _handle_sent_frame(self, frame: bytes | str) -> None:
        self.messages.append(frame)
        if isinstance(frame, bytes) and BackMsg.FromString(frame).HasField("rerun_script"):
            self.script_state = "requested"

    def _handle_received_frame(self, frame: bytes | str) -> None:
        message = ForwardMsg.FromString(frame) if isinstance(frame, bytes) else ForwardMsg()
        if message.HasField("new_session"):
            self.script_state = "running"
        elif (
            self.script_state == "running"
            and message.HasField("script_finished")
            and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            self.script_state = "finished"

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Process the browser's events until `condition` returns a true value, or time out."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"condition is still false after {_TIMEOUT_SECONDS} seconds")
            self.page.wait_for_timeout(50)

    def wait_until_idle(self) -> None:
        """Wait until the page's script has run, and fail if it raised."""
        self.page.evaluate(_DEBOUNCE_SCRIPT)
        self.wait_until(lambda: self.script_state == "finished")
        self.page.wait_for_selector(_IDLE_SELECTOR, state="attached")
        self.page.evaluate(_NEXT_FRAME_SCRIPT)
        exceptions = self.page.get_by_test_id("stException").all_inner_texts()
        assert not exceptions, exceptions

    def open_page(self, name: str) -> None:
        """Load the page `name`."""
        self.page.goto(f"{self.address}/{name}")
        self.page.wait_for_selector("h1")
        self.wait_until_idle()

    def list_views(self) -> list[str]:
        """Return the names of the page's views."""
        return self.page.get_by_test_id("stButtonGroup").locator("button").all_inner_texts()

    def select_option(self, label: str) -> None:
        """Click the view, option or button with the text `label`."""
        self.page.get_by_text(label, exact=True).first.click()
        self.wait_until_idle()

    def enter_text(self, label: str, text: str) -> None:
        """Fill the text box `label` with `text` and submit it."""
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.press("Control+Enter" if box.evaluate("box => box.tagName") == "TEXTAREA" else "Enter")
        self.wait_until_idle()

    def follow_nav_link(self, title: str) -> None:
        """Click the navigation link `title`."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        self.page.get_by_role("heading", name=title).wait_for()
        self.wait_until_idle()

    def move_pointer_to_map(
        self, x_fraction: float = 0.4, y_fraction: float = 0.5
    ) -> tuple[float, float]:
        """Move the pointer to a position on the first map, given as fractions of its size."""
        chart = self.page.locator(_CHART_SELECTOR).first
        chart.scroll_into_view_if_needed()
        box = chart.bounding_box()
        assert box
        position = box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]
        self.page.mouse.move(*position, steps=2)
        return position

    def read_tooltip(self) -> str:
        """Return the tooltip's text after the next frame is rendered."""
        self.page.evaluate(_NEXT_FRAME_SCRIPT)
        return " ".join(self.page.locator("#vg-tooltip-element.visible").all_inner_texts())

    def move_slider_up(self) -> None:
        """Increment the page's slider by one step."""
        self.page.get_by_role("slider").press("ArrowRight")
        self.wait_until_idle()


@contextmanager
def run_app(db: Path) -> Iterator[AppDriver]:
    """Start `geolect app` on a free port of loopback, and open a browser."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "geolect",
        "app",
        "--db",
        str(db),
        "--port",
        str(port),
        "--no-browser",
    ]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as server,
        sync_playwright() as driver,
    ):
        try:
            process = psutil.Process(server.pid)
            while server.poll() is None and not process.net_connections():
                time.sleep(0.2)
            browser = driver.chromium.launch(
                executable_path=shutil.which("chromium"), args=_CHROMIUM_FLAGS
            )
            app = AppDriver(
                browser.new_page(viewport={"width": 1366, "height": 1250}),
                f"http://127.0.0.1:{port}",
                process,
            )
            app.page.on("request", lambda request: app.requests.append(request.url))
            app.page.on("pageerror", lambda error: app.errors.append(str(error)))
            app.page.on("websocket", app.track_websocket)
            app.page.set_default_timeout(_TIMEOUT_SECONDS * 1000)
            yield app
        finally:
            server.kill()


def _get_cpu_seconds(app: AppDriver) -> np.ndarray:
    """Return the cumulative CPU-seconds of the server and of the browser."""
    browser_processes = [
        process
        for process in psutil.Process().children(recursive=True)
        if "chrom" in process.name()
    ]
    return np.array(
        [
            sum(sum(process.cpu_times()[:2]) for process in processes)
            for processes in ([app.server], browser_processes)
        ]
    )


def _time_step(app: AppDriver, step: Callable[[], object]) -> str:
    """Run `step` and format the seconds until it is rendered, with server and browser CPU-seconds."""
    start, before = time.perf_counter(), _get_cpu_seconds(app)
    step()
    app.page.evaluate(_NEXT_FRAME_SCRIPT)
    server, browser = _get_cpu_seconds(app) - before
    return f"{time.perf_counter() - start:.1f} ({server:.1f} + {browser:.1f})"


def _time_controls(app: AppDriver) -> list[str]:
    """Time hovering, zooming and the slider on the region map."""
    app.move_pointer_to_map(0.5)  # waits until the map is rendered
    app.read_tooltip()
    message_count = len(app.messages)
    steps = [
        f"hover {_time_step(app, app.move_pointer_to_map)}",
        f"zoom {_time_step(app, partial(app.page.mouse.wheel, 0, -300))}",
        f"reruns for both {len(app.messages) - message_count}",
    ]
    return steps + [f"k {_time_step(app, app.move_slider_up)}" for _ in range(3)]


def main(study: Path, output_directory: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Print the seconds that each page, view and control takes."""
    with run_app(study) as app:
        for name in PAGES:
            steps = [f"open {_time_step(app, partial(app.open_page, name))}"]
            for index, view in enumerate(app.list_views() or ["page"]):
                steps += (
                    [f"{view} {_time_step(app, partial(app.select_option, view))}"] if index else []
                )
                for width in (1024, 1366) if output_directory else ():
                    app.page.set_viewport_size({"width": width, "height": 1250})
                    app.page.wait_for_timeout(500)
                    app.page.screenshot(
                        path=f"{output_directory}/{study.stem}_{name}_{index}_{width}.png"
                    )
                if view == "Regions" and not output_directory:
                    steps += _time_controls(app)
            memory = app.server.memory_info().rss / 1e9
            print(f"{name or 'overview'}: {', '.join(steps)}; {memory:.2f} GB", flush=True)


if __name__ == "__main__":
    typer.run(main)
