"""The pickers and the report, in a real JupyterLab on loopback."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.notebooks import NOTEBOOKS

from balmslab import publish

PATIENCE = 180_000  # milliseconds


@pytest.fixture(scope="module")
def lab(tmp_path_factory, browser):
    """Gives its folder, and a function that opens a file of it."""
    root, token = tmp_path_factory.mktemp("lab"), secrets.token_hex(8)
    own = {f"JUPYTER_{kind}_DIR": str(root / f".{kind.lower()}") for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    words = [sys.executable, "-m", "jupyterlab", *options, *offline]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen(words, cwd=root, env=os.environ | own | path, stderr=subprocess.DEVNULL) as process:
        context = browser.new_context(viewport={"width": 1300, "height": 6000})  # it draws only the cells in view
        try:
            while not (found := [text for file in root.glob(".runtime/jpserver-*.json") if (text := file.read_text())]):
                assert process.poll() is None
                time.sleep(0.2)
            context.set_default_timeout(PATIENCE)

            def opened(name):
                (page := context.new_page()).goto(f"{json.loads(found[0])['url']}lab/tree/{name}?token={token}&reset")
                return page

            yield root, opened
        finally:
            context.close()
            process.terminate()


def test_the_pickers_draw_what_is_chosen(lab):
    root, opened = lab
    notebook = json.loads((NOTEBOOKS / "explore.ipynb").read_text())
    notebook["metadata"].pop("widgets", None)  # so that only live pickers are found
    (root / "explore.ipynb").write_text(json.dumps(notebook))
    page = opened("explore.ipynb")
    page.get_by_text("(ipykernel) | Idle").wait_for()  # until it has a kernel, running a cell only clears it
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    person, case = (page.locator(".widget-vbox").nth(place) for place in range(2))
    expect(case).to_contain_text("Kept from every system", timeout=PATIENCE)

    for label, choice in [("Participant", "sim07"), ("Channel", "sleep_minutes")]:
        before = person.locator("img").get_attribute("src")
        person.get_by_label(label).select_option(label=choice)
        expect(person.locator("img")).not_to_have_attribute("src", before, timeout=PATIENCE)
    case.get_by_label("Participant").select_option(label="sim03")
    first = case.locator("option", has_text="sim03/").first.text_content()
    case.get_by_label("Case").select_option(label=first)
    expect(case.locator("pre")).to_contain_text(first.partition("/")[2], timeout=PATIENCE)
    page.close()


def test_the_report_says_to_trust_it_and_then_works(lab, make_run, server):
    root, opened = lab
    server.script = lambda call: {"reasoning": "Steps were 17 on day 2.", "score": 3}
    (run := make_run(cot=True)).predict_agents()
    publish(run)
    shutil.copy(run.folder.path / "report.html", root)
    page = opened("report.html")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    expect(report.locator("#viewer .inert")).to_be_visible(timeout=PATIENCE)
    page.set_viewport_size({"width": 1300, "height": 800})
    expect(report.locator("#viewer")).not_to_be_in_viewport(timeout=PATIENCE)
    report.get_by_role("link", name="Case by case").click()
    expect(report.locator("#viewer")).to_be_in_viewport(timeout=PATIENCE)
    page.get_by_role("button", name="Trust HTML").first.click()
    expect(report.locator("mark.false")).to_be_visible(timeout=PATIENCE)
    page.close()
