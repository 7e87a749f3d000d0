"""The explorer in a real browser: hover, search, colour and zoom, with no request."""

import html
import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from odorspace import Panel
from odorspace.figures import style
from odorspace.figures.explorer import explorer_page

SCRIPT = "</script><!--<img src=x onerror=alert(1)>"
ODD = "a.b['c\"] $x"
POINTS = np.array([[0.3, 0.2], [-0.4, 0.3], [0.1, -0.35]])
PANEL = Panel(
    pd.DataFrame({"sweet": [9.0, 0.0, 4.0], ODD: [1.0, 8.0, np.nan]}),
    pd.DataFrame({"stimulus": ["Crème (brûlée", SCRIPT, "tar"], "subject": ["a", "a", "b"]}),
    name=SCRIPT,
)


class Explorer:
    """An explorer in an iframe of a dark page, seen only through the pixels and text it shows."""

    def __init__(self, page, content):
        self.page = page
        page.set_content(
            '<body style="margin:0;background:#111;color:#eee;color-scheme:dark"><iframe '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(content)}"></iframe>'
        )
        self.frame = page.frames[1]
        self.frame.wait_for_function("window.explorer !== undefined")

    def box(self):
        return self.frame.locator("canvas").bounding_box()

    def place(self, point):
        box = self.box()
        across, down = (1 + np.array([1, -1]) * point / 1.03) / 2
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def hover(self, point):
        self.page.mouse.move(*self.place(point))
        return self.frame.locator("#vg-tooltip-element.visible").inner_text()

    def shows(self, point, colour, opacity=0.85):
        self.page.mouse.move(0, 0)
        self.page.wait_for_timeout(100)
        picture = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        pixel = np.array(picture.getpixel(tuple(map(round, self.place(point))))) / 255
        return np.allclose(pixel, opacity * np.array(to_rgb(colour)) + 1 - opacity, atol=0.03)


@pytest.fixture
def opened(browser):
    page = browser.new_page(viewport={"width": 760, "height": 740})
    faults = []
    for event in ("request", "pageerror", "dialog", "console"):
        page.on(event, lambda fault: faults.append(fault))
    yield lambda content: Explorer(page, content)
    page.close()
    assert faults == []


@pytest.fixture
def explorer(opened):
    return opened(explorer_page(PANEL, POINTS, [0, 1, -1], ["sugary", SCRIPT]))


def test_hovering_names_a_point_and_its_descriptors(explorer):
    assert "sweet 9" in explorer.hover(POINTS[0])
    tip = explorer.hover(POINTS[1])
    assert SCRIPT in tip and f"{ODD} 8" in tip and "sweet" not in tip


def test_searching_dims_the_others(explorer):
    assert explorer.shows(POINTS[1], style.CATEGORIES[1])
    explorer.frame.fill("#search", "CREME (")
    assert explorer.frame.inner_text("#found") == "1 found."
    assert explorer.shows(POINTS[0], style.CATEGORIES[0])
    assert explorer.shows(POINTS[1], style.BACKGROUND, 0.7)


def test_recolouring_by_subject_descriptor_and_entropy(explorer):
    lowest, highest = "#46085c", "#dfe318"
    explorer.frame.select_option("#colour", label="Subject")
    assert explorer.shows(POINTS[1], style.SERIES[0]) and explorer.shows(POINTS[2], style.SERIES[1])
    explorer.frame.click("#legend button:last-child")
    assert explorer.shows(POINTS[1], style.BACKGROUND, 0.7)
    explorer.frame.select_option("#colour", label=ODD)
    assert explorer.shows(POINTS[0], lowest) and explorer.shows(POINTS[1], highest)
    assert explorer.shows(POINTS[2], style.BACKGROUND, 0.7)  # A blank is not a low rating.
    explorer.frame.select_option("#colour", label="Entropy")
    assert explorer.shows(POINTS[2], highest)


def test_zooming_by_button_and_by_wheel(explorer):
    colour = style.CATEGORIES[0]
    explorer.frame.click("#in")
    assert explorer.shows(POINTS[0] / 0.6, colour) and not explorer.shows(POINTS[0], colour)
    explorer.frame.click("#reset")
    assert explorer.shows(POINTS[0], colour)
    explorer.page.mouse.move(*explorer.place(np.zeros(2)))
    explorer.page.mouse.wheel(0, -400)
    assert not explorer.shows(POINTS[0], colour)
    assert explorer.shows(POINTS[0] * 1.001**400, colour)


def test_the_disk_stays_round_and_inside_a_phone(explorer):
    explorer.page.set_viewport_size({"width": 340, "height": 740})
    explorer.frame.wait_for_function("document.querySelector('canvas').offsetWidth < 340")
    assert explorer.box()["width"] == explorer.box()["height"] > 300
    assert explorer.frame.evaluate("document.documentElement.scrollWidth") <= 340
    assert "tar" in explorer.hover(POINTS[2])


def test_thousands_of_labelled_points_are_sampled_and_searchable(opened):
    random = np.random.default_rng(0)
    labels = pd.DataFrame(1.0 * (random.random((7000, 138)) < 0.04)).add_prefix("label ")
    panel = Panel(labels, pd.DataFrame({"stimulus": [f"molecule {n}" for n in range(7000)]}))
    page = explorer_page(panel, random.uniform(-0.6, 0.6, (7000, 2)))
    assert len(page) < 2_500_000
    explorer = opened(page)
    explorer.frame.select_option("#colour", label="label 137")
    explorer.frame.fill("#search", "molecule")
    status = explorer.frame.inner_text("#status")
    assert "6,000 found" in status and "a random sample of 6,000 of the 7,000" in status
