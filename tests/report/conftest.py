import os
import shutil
import threading

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from fuzzgen.report.viewer import Viewer


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in (
        "--headless",
        "--disable-dev-shm-usage",
        "--window-size=1400,1000",
        "--disable-background-networking",
    ):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, Service(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def serve():
    viewers = []

    def start(path):
        viewers.append(Viewer(path))
        threading.Thread(target=viewers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return viewers[-1]

    yield start
    for viewer in viewers:
        viewer.shutdown()
        viewer.server_close()
