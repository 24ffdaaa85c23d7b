"""Driving the inspector in real Chromium."""

import re
import shutil

import pytest

from outwit import tools

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

NASTY = "</script><img src=x onerror=window.hacked=1>$title"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("install Chromium, and put it on the PATH, to test the page")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser):
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.set_default_timeout(15_000)
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))

    def show(recording):
        page.goto(tools.inspect(recording).as_uri())
        return settled(page)

    yield show
    page.close()
    assert trouble == []


def settled(page):
    page.wait_for_selector('body[aria-busy="false"]')
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def cells(page, table):
    return page.eval_on_selector_all(f"#{table} tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))")


def click(page, point):
    x, y = page.evaluate("point => inspector.stage.toScreen(...point)", list(point))
    page.click("#stage", position={"x": x, "y": y})
    settled(page)


def numbers(text):
    return [float(each) for each in re.findall(r"[-+]?(?:inf\b|\d+\.?\d*(?:e[-+]?\d+)?)", text)]


def assert_reads(text, expected):
    """The page gives coordinates only two decimals."""
    assert re.sub(r"[-\d.]+", "0", text) == re.sub(r"[-\d.]+", "0", expected)
    assert numbers(text) == pytest.approx(numbers(expected), abs=6e-3)


def assert_shows(page, option):
    shown = "cells => cells.map(cell => [cell.firstChild.textContent, cell.nextSibling.textContent])"
    rows = dict(page.eval_on_selector_all("#terms td:first-child", shown))
    assert sorted(rows) == sorted(term.name for term in option.terms)
    for term in option.terms:
        value, *share = numbers(rows[term.name])
        assert value == pytest.approx(term.value, rel=1e-3)
        assert share == pytest.approx([] if term.contribution is None else [term.contribution], abs=6e-4)
