"""``odorspace analyze`` from a file to its folder of results."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from odorspace import HyperbolicMDS, InputError, Panel
from odorspace.datasets import make_example_panel
from odorspace.publishing.analyze import analyze
from odorspace.stats import overview

COMMAND = Path(sys.executable).with_name("odorspace")
QUICK = ["--permutations", "99", "--surrogates", "19"]
SCRIPT, FORMULA, DOLLARS = "</script><script>alert(1)</script>", "=SUM(A1)", r"$\bad$ *5*"
EXAMPLE = make_example_panel(12, 5)
TABLE = (
    EXAMPLE.design.join(EXAMPLE.profiles)
    .replace({"Fruit 1": SCRIPT, "Wood 1": FORMULA, "Herb 1": DOLLARS})
    .rename(columns={"apple": SCRIPT, "rose": FORMULA, "cedar": DOLLARS})
)


def command(folder, table=TABLE):
    table.to_csv(folder / "panel.csv", index=False)
    design = ["--stimulus", "stimulus", "--subject", "subject"]
    return [COMMAND, "analyze", folder / "panel.csv", *design, "--out", folder / "out", *QUICK]


def analysed(folder, table=TABLE):
    subprocess.run(command(folder, table), check=True)
    return folder / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("analysis"))


def summary_of(out):
    return json.loads((out / "summary.json").read_text())


def test_the_results_describe_the_table_and_find_its_families(out):
    summary = summary_of(out)
    assert (summary["n_rows"], summary["n_stimuli"], summary["n_subjects"]) == (60, 12, 5)
    assert summary["descriptors"] == list(TABLE.columns[2:])
    assert summary["n_missing"] == TABLE.isna().sum().sum() > 0
    assert summary["permutation_scheme"] == "within-subject"
    assert list(summary["skipped"]) == ["regions"]
    coordinates = pd.read_csv(out / "coordinates.csv")
    points = HyperbolicMDS().fit_transform(EXAMPLE.profiles)
    np.testing.assert_allclose(coordinates[["x", "y"]], points, atol=1e-4)
    assert adjusted_rand_score(coordinates["category"], np.arange(60) % 4) == 1


def test_the_weights_and_the_basis_give_back_the_ratings(out):
    basis = pd.read_csv(out / "basis.csv", index_col=0)
    fitted = pd.read_csv(out / "weights.csv")[basis.columns].to_numpy() @ basis.to_numpy().T
    ratings = EXAMPLE.profiles.to_numpy()
    assert np.nanstd(fitted * np.nanmax(ratings) - ratings) < 0.8  # The planted noise.


def test_the_report_stands_alone_and_names_stay_text(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*?)</h2>", page)[0] == "How the table was read"
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page and DOLLARS in page
    assert not re.search(r'(src|href)="(?!data:|#)', page) and 'class="warning"' not in page
    for text in (page, (out / "summary.json").read_text()):
        assert str(out.parent) not in text and sys.prefix not in text
    for name in ("coordinates", "stimuli", "basis", "weights", "descriptors"):
        names = set(pd.read_csv(out / f"{name}.csv").iloc[:, 0])
        assert f"'{FORMULA}" in names and FORMULA not in names


def test_ratings_times_ten_give_the_same_results(out, tmp_path):
    other = analysed(tmp_path, TABLE.assign(**(10 * TABLE.iloc[:, 2:]).round(6)))
    tables = sorted(path.name for path in out.glob("*.csv"))
    assert len(tables) == 8
    for name in tables:
        pd.testing.assert_frame_equal(pd.read_csv(out / name), pd.read_csv(other / name), atol=1e-4)


def test_the_saved_map_takes_new_odorants(out, tmp_path):
    TABLE.head(3).to_csv(tmp_path / "new.csv", index=False)
    design = ["--stimulus", "stimulus", "--out", tmp_path]
    subprocess.run([COMMAND, "place", out, tmp_path / "new.csv", *design], check=True)
    placed, mapped = pd.read_csv(tmp_path / "placed.csv"), pd.read_csv(out / "coordinates.csv")
    pd.testing.assert_frame_equal(placed[["x", "y"]], mapped[["x", "y"]].head(3))


def test_a_tiny_table_says_what_it_cannot_show_and_spares_other_files(tmp_path):
    labels = pd.DataFrame({"sweet": [1.0, 0.0], "smoky": [0.0, 1.0]})
    tiny = Panel(labels, pd.DataFrame({"stimulus": ["jam", "tar"]}))
    for name in ("notes.txt", "ranks.csv"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="ranks.csv exists already"):
        analyze(tiny, tmp_path)
    assert (tmp_path / "ranks.csv").read_text() == "mine"
    page = analyze(tiny, tmp_path, overwrite=True).read_text(encoding="utf-8")
    assert page.count("Not computed") == len(summary_of(tmp_path)["skipped"]) == 7
    assert len(pd.read_csv(tmp_path / "coordinates.csv")) == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert (tmp_path / "ranks.csv").read_text() == "not computed\n"


def test_a_refusal_is_one_line_and_writes_nothing(tmp_path):
    done = subprocess.run(command(tmp_path, TABLE.assign(Order=1)), capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "--ignore Order" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["panel.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupted_run_leaves_nothing(tmp_path):
    with subprocess.Popen(command(tmp_path)) as process:
        while process.poll() is None and not list(tmp_path.glob("*/*/*/panel")):
            time.sleep(0.02)
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
    assert process.returncode != 0
    assert [path.name for path in tmp_path.iterdir()] == ["panel.csv"]


def test_a_sample_keeps_each_subject_whole():
    design = make_example_panel(10, 30).design
    rows = overview.sample_rows(design, 75)
    assert design["subject"].iloc[rows].value_counts().tolist() == [10] * 7


def test_a_descriptor_of_one_stimulus_gets_no_p_value():
    asked = EXAMPLE.design["stimulus"] == "Fruit 1"
    panel = EXAMPLE.with_profiles(
        EXAMPLE.profiles.assign(berry=lambda t: t["berry"][asked], flat=1)
    )
    tests = overview.descriptor_tests(panel, HyperbolicMDS().fit_transform(panel.profiles), 99)
    assert "flat" not in tests.index
    assert tests.index[tests["direction_q"].isna()].tolist() == ["berry"]
