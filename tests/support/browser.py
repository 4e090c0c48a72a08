"""Real browsers: the system's Chromium, driven by Playwright, and its Firefox, by WebDriver BiDi."""

import json
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import pytest
import websocket
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    """Not for async tests: Playwright's blocking API runs an event loop of its own."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, width=1280, height=900, **options):
    """Lists the URLs asked for in `page.requested`, and script errors and dialogs in `page.errors`."""
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        page = context.new_page()
        page.requested, page.errors = [], []
        context.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("dialog", lambda dialog: (page.errors.append(dialog.message), dialog.dismiss()))
        yield page


@contextmanager
def browser_page(**options):
    with chromium() as browser, watched_page(browser, **options) as page:
        yield page


class Firefox:
    """One tab. Playwright drives only a Firefox of its own build, so this speaks the standard protocol."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self.errors = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def goto(self, url, width):
        self._call("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": 800})
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        """Waits until the expression, which must have a JSON value, is not null."""
        polling = (
            f"(async () => {{ for (;;) {{ const found = {expression};"
            "if (found != null) return JSON.stringify(found);"
            "await new Promise((done) => setTimeout(done, 20)); } })()"
        )
        reply = self._call(
            "script.evaluate", expression=polling, target={"context": self._tab}, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def firefox():
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("firefox is not on PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # With no names to look up, it cannot call home.
        Path(profile, "user.js").write_text('user_pref("network.dns.disabled", true);')
        command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
                socket = websocket.create_connection(
                    f"{address}/session", timeout=60, suppress_origin=True, http_no_proxy=["127.0.0.1"]
                )
                with closing(socket):
                    yield Firefox(socket)
            finally:
                process.terminate()
