"""The viewer and the report in headless Chromium."""

import shutil
from dataclasses import replace

import pytest
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

import fuzzgen
from fuzzgen.cli import main
from fuzzgen.model import Gaussian
from fuzzgen.model.renaming import renamed
from tests.models import example
from tests.outside import MODELS

MARKUP = "</script><img src=x onerror=\"document.title='ran'\">"


class Page:
    def __init__(self, browser, url):
        self.browser = browser
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(url)

    def until(self, holds):
        passing = NoSuchElementException, StaleElementReferenceException, IndexError
        return WebDriverWait(self.browser, 60, 0.05, passing).until(lambda _: holds())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector
        )

    def settle(self):
        self.until(lambda: self.all("#results td"))
        self.browser.execute_async_script("page.queue.then(arguments[0])")

    def click(self, label):
        self.settle()
        self.until(
            lambda: self.browser.find_element("xpath", f"//button[.='{label}']").click() or True
        )
        self.settle()

    def type(self, field, text):
        field.send_keys(Keys.CONTROL + "a" + Keys.NULL + text + Keys.ENTER)
        self.settle()

    def field(self, label, index=0):
        return self.browser.find_elements("xpath", f"//label[span='{label}']/*[2]")[index]

    def faults(self):
        return [
            entry["message"]
            for entry in self.browser.get_log("browser")
            if "422" not in entry["message"]
        ]


@pytest.fixture
def path(tmp_path):
    fuzzgen.save(example("fan9"), tmp_path / "fan.toml")
    return tmp_path / "fan.toml"


def test_a_slider_moves_the_rules_and_both_outputs(browser, serve, path):
    page = Page(browser, serve(path).url)
    page.settle()
    page.all("input[type=range]")[0].send_keys(Keys.END)
    model = fuzzgen.load(path)
    row = [float(field.get_property("value")) for field in page.all(".slider .number")]
    assert row[0] == model.inputs[0].high
    page.until(lambda: "cycles" in page.text("#build") and "…" not in page.text("#results"))
    exact, fixed = map(float, page.text("#results tr:last-child").split()[1:])
    assert exact == pytest.approx(model(row)[0], abs=0.01) and fixed == pytest.approx(
        exact, abs=0.11
    )
    assert "2 of 9 rules fire" in page.text("#view") and "temperature is hot" in page.text(".rule")
    assert page.faults() == []


def test_drag_a_term_edit_a_rule_save_and_reload(browser, serve, path):
    page, before = Page(browser, serve(path).url), fuzzgen.load(path)
    page.click("Terms")
    peak = page.all(".handle")[5]
    ActionChains(browser).click_and_hold(peak).move_by_offset(20, 0).move_by_offset(
        20, 0
    ).release().perform()
    page.until(lambda: "edited" in page.text("#file"))
    page.click("Rules")
    rule = "if temperature is not hot then speed is fast with 0.5"
    page.type(page.all(".rule input")[0], rule.replace("hot", "tepid"))
    assert "no term 'tepid'" in page.text("#notice")
    page.type(page.all(".rule input")[0], rule)
    page.click("Save")
    after = fuzzgen.load(path)
    old, new = (model.inputs[0].terms[1].meaning for model in (before, after))
    assert old.peak < new.peak < new.right and (new.left, new.right) == (old.left, old.right)
    assert after.rules[0].weight == 0.5 and after.rules[1:] == before.rules[1:]

    page = Page(browser, serve(path).url)
    page.click("Rules")
    assert page.all(".rule input")[0].get_property("value") == rule and page.faults() == []


def test_a_model_from_nothing(browser, serve, tmp_path):
    page = Page(browser, serve(tmp_path / "new.toml").url)
    page.click("System")
    page.click("Add an input")
    page.type(page.field("name", 2), "load")
    Select(page.field("AND")).select_by_value("hamacher(0.5)")
    page.click("Add an output")
    page.click("Undo")
    page.click("Terms")
    page.click("Add a term")
    Select(page.field("shape", 3)).select_by_value("gaussian")
    page.settle()
    page.type(page.field("sigma"), "0.07")
    page.click("Rules")
    page.click("Add a rule")
    page.click("Surface")
    page.until(lambda: page.all("canvas"))
    page.click("Save")
    model = fuzzgen.load(tmp_path / "new.toml")
    assert [v.name for v in model.inputs + model.outputs] == ["input1", "load", "output1"]
    assert model.inputs[0].terms[3].meaning == Gaussian(0.5, 0.07)
    assert len(model.rules) == 1 and str(model.blocks[0].conjunction) == "hamacher(0.5)"
    assert page.faults() == []


def test_the_page_follows_the_file(browser, serve, path):
    page = Page(browser, serve(path).url)
    page.settle()
    path.write_text(path.read_text().replace('"fan9"', '"elsewhere"'))
    assert page.until(lambda: page.text("#name") == "elsewhere")


def test_names_stay_text(browser, serve, tmp_path):
    model = replace(renamed(example("it2_pd25"), {"error": MARKUP, "u": MARKUP + "2"}), name=MARKUP)
    fuzzgen.save(model, tmp_path / "m.toml")
    page = Page(browser, serve(tmp_path / "m.toml").url)
    for tab in ("System", "Terms", "Rules", "Inference", "Surface"):
        page.click(tab)
        assert not page.all("img") and browser.title == MARKUP
    fuzzgen.compile(model, tolerance=0.02).write(tmp_path / "build")
    page = Page(browser, (tmp_path / "build" / "report.html").as_uri())
    assert not page.all("img") and page.text("h1") == MARKUP and len(page.all("canvas")) == 2


def test_the_report_shows_what_was_measured_since(browser, tmp_path):
    shutil.copy(MODELS / "fan9.fis", tmp_path)
    for command in (
        ["build", tmp_path / "fan9.fis", "-o", tmp_path],
        ["simulate", tmp_path, "--mcu", "uno", "--vectors", 20],
    ):
        assert main(list(map(str, command))) == 0
    page = Page(browser, (tmp_path / "report.html").as_uri())
    assert "cycles" in page.text("#measured") and "Verilog" in page.text("#measured")
    assert [
        len(page.all(part)) for part in ("#terms svg", "#maps canvas", ".grid td", ".sentences li")
    ] == [3, 2, 9, 9]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert page.faults() == []
