"""Rows pasted from a spreadsheet, and the table that comes back."""

import csv
import io
import subprocess

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import sdtref as sdt
from tests.site.programs import find_or_skip
from tests.site.visiting import PHONE, clipboard_html, copied_by, visit

COUNTS = {
    "hits": [20, 1200],
    "misses": [5, 300],
    "false_alarms": [10, 60],
    "correct_rejections": [15, 1440],
}
# z(.8) − z(.4) and z(.8) − z(.04), from 0.84162, −0.25335 and −1.75069.
D_PRIME = ["1.0950", "2.5923"]
WITH_TRIALS = [
    "id\thits\tmisses\tfalse alarms\tcorrect rejections\r\n"
    "A\t20\t5\t10\t15\r\nB\t1200\t300\t60\t1440\r\n",
    "20\t5\t10\t15\n1 200\t300\t60\t1\u00a0440",
    "1\t20\t5\t10\t15\n2\t1,200\t300\t60\t1,440\n",
    "Study 1\nid\tH\tM\tFA\tCR\nA\t20\t5\t10\t15\nB\t1200\t300\t60\t1440",
    "P17\t20\t5\t10\t15\nP4\t1200\t300\t60\t1440\n",
    "\ufeffCR,FA,age,Miss,Hit\n15,10,31,5,20\n1440,60,22,300,1200",
    'name,TP,FN,FP,TN\n"Lee, A; Jr",20,5,10,15\n"two\nlines","1,200",300,60,"1,440"',
    "A B, 20, 5, 10, 15\rC D, 1200, 300, 60, 1440",
    "sep=;\nn_hits;n_misses;n_fa;n_cr\n20;5;10;15\n1.200;300;60;1.440",
    "A;20,00;5,00;10,00;15,00\nB;1.200,00;300,00;60,00;1.440,00",
    "  A   20  5 10   15\n  B 1200 300 60 1440",
    "\n\nhits\t\tFA\tsignal trials\tnoise trials\t\n20\t\t10\t25\t25\t\n1200\t\t60\t1500\t1500\t\n",
    "Hit rate;FA rate;N signal;N noise\n0,800;0,400;25;25\n0,800;0,040;1.500;1.500",
    "hits\tfa\tn_old\tn_new\n.8\t.4\t25\t25\n.8\t.04\t1500\t1500",
    "A\t0.8\t0.4\t25\t25\nB\t0.8\t0.04\t1500\t1500",
]
WITHOUT_TRIALS = [
    "F,H\n.4,.8\n4E-02,.8",
    "A;0,8;0,4\nB;0,8;0,04",
    "0,8 0,4\n0,8 0,04",
    "A\t80%\t40 %\nB\t80%\t4%",
    "% hits\t% false alarms\n80\t40\n80\t4",
    "0.8\t0.2\t0.4\t0.6\n0.8\t0.2\t0.04\t0.96",
]
_PASTE = """(texts) => texts.map((text) => {
  const box = document.getElementById("pasted");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  if (document.querySelector(".answer").hidden) return [];
  const [names, ...rows] = [...document.getElementById("results").rows].map((row) =>
    [...row.cells].map((cell) => cell.textContent));
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
})"""


@pytest.fixture
def paste(page):
    """Pastes a text, and gives the rows that the page then shows."""
    visit(page, "tools/many-rows/")
    return lambda text: page.evaluate(_PASTE, [text])[0]


def column(rows, name):
    return [row[name].replace(",", ".") for row in rows]


def copied(page):
    return list(csv.DictReader(io.StringIO(copied_by(page, "Copy the table")), delimiter="\t"))


def test_rows_as_people_paste_them(paste):
    interval = sdt.yes_no(**COUNTS).confidence_interval()
    for text in WITH_TRIALS + WITHOUT_TRIALS:
        rows = paste(text)
        assert column(rows, "d_prime") == D_PRIME, text
        if text in WITH_TRIALS:
            assert column(rows, "d_prime_low_95") == [f"{low:.4f}" for low in interval.low], text
        else:
            assert "d_prime_low_95" not in rows[0], text


def test_what_is_not_plain_is_asked(page, paste):
    for text, entry, has_interval in [
        ("80\t20\t40\t60\n80\t20\t4\t96", "percentages", False),
        ("80\t20\t40\t60\n80\t20\t4\t96", "counts", True),
        ("hits,fa\n80,40\n80,4", "percentages", False),
    ]:
        assert paste(text) == []
        expect(page.locator("#entry-error")).to_contain_text("Say")
        page.get_by_label("Rows hold").select_option(entry)
        headings = page.locator("#results th").all_inner_texts()
        cells = page.locator(f"#results td:nth-child({headings.index('d_prime') + 1})")
        assert cells.all_inner_texts() == D_PRIME
        assert ("d_prime_low_95" in headings) == has_interval
    for text in (
        "1.00\t0.00\t0.00\t1.00",
        "20\t10\t25\t25\n8\t1\t25\t25",
        "20\t10\t5\t15\n8\t1\t17\t24",
        "A\t20\t5\t10\t15\t31\nB\t8\t17\t1\t24\t22",
        "hits,misses,fa,cr,hits\n20,5,10,15,3",
        "Treffer,Fehler,Alarm,Rest\n20,5,10,15",
    ):
        assert paste(text) == [], text
    page.get_by_label("Rows hold").select_option("counts")
    for place, name in enumerate(COUNTS):
        page.locator(f"#column-{name}").select_option(index=place + 1)
    expect(page.locator("#results")).to_contain_text(D_PRIME[0])
    # A cell that is mended by hand keeps those choices. z(.8) − z(.5) = 0.8416.
    page.locator("#pasted").press("ControlOrMeta+End")
    page.keyboard.press("Backspace")
    page.keyboard.type("0")
    expect(page.locator("#results")).to_contain_text("0.8416")


def test_bad_rows_are_named_and_keep_their_places(page, paste):
    lines = ["id,hits,misses,fa,cr", "A,20,,10,15", "B,20,5,10,15", "", "C,1,200,5,10,15"]
    paste("\n".join([*lines, "D,0,0,1,1", "E,NA,5,-1,15", "F,25,0,10,15"]))
    faults = page.locator("#bad-rows li").all_inner_texts()
    assert [fault.split(". ")[0] for fault in faults] == [
        "Row 2 (A): Misses is empty",
        "Row 5 (C): It has 6 cells, and the table has 5 columns.",
        "Row 6 (D): Hits is “0”",
        "Row 7 (E): Hits is “NA”",
    ]
    assert "negative" in faults[-1]
    rows = copied(page)
    assert column(rows, "d_prime") == ["", "1.0950", "", "", "", "", "2.3071"]
    assert "from 1.000 to .980" in rows[-1]["note"]
    assert "could be 20 or 20000" in paste("20.000\t5.000\t10.000\t15.000")[0]["note"]
    assert (
        column(paste("20.000\t5.000\t10.000\t15.000\n3.000\t0.000\t1.000\t9.000"), "d_prime")[0]
        == D_PRIME[0]
    )


def test_other_tasks_and_decimal_commas(page, paste):
    page.get_by_label("Task").select_option("triangle")
    expected = [f"{d:.4f}".replace(".", ",") for d in sdt.d_prime_triangle([0.5, 0.25])]
    for text in (
        "trials;correct\n60;30\n60;15",
        "accuracy\n0,5\n0,25",
        "0,5\n0,25",
        "50,0%\t60\n25,0%\t60",
    ):
        assert [row["d_prime"] for row in paste(text)] == expected, text


def test_one_number_of_trials_for_both_kinds_or_for_everyone(page, paste):
    paste("id,hits,fa,each,N\nA,20,10,25,50\nB,20,10,25,51")
    expect(page.locator("#entry-error")).to_contain_text("Hits, false alarms and trial totals")
    page.get_by_label("Rows hold").select_option("totals")
    expect(page.locator("#column-n_signal-error")).to_contain_text("One number for every row")
    for source, second in (("each", D_PRIME[0]), ("Half of N", ""), ("One number", D_PRIME[0])):
        for total in ("n_signal", "n_noise"):
            option = page.locator(f"#column-{total} option", has_text=source).first
            page.locator(f"#column-{total}").select_option(option.get_attribute("value"))
            if source == "One number":
                expect(page.locator(f"#column-{total}-error")).to_contain_text("Enter the number")
                page.locator(f"#every-{total}").fill("25")
        names = page.locator("#results th").all_inner_texts()
        cells = page.locator(f"#results:visible td:nth-child({names.index('d_prime') + 1})")
        assert cells.all_inner_texts() == [D_PRIME[0], second], source
        assert ("no equal halves" in page.locator("#bad-rows").inner_text()) == (not second)


def test_rows_for_another_task_say_so(page, paste):
    assert paste("name, correct, trials\nA, 30, 60") == []
    expect(page.locator("#entry-error")).to_contain_text("choose it under Task")
    page.get_by_label("Task").select_option("triangle")
    # The example of `forced_choice`.
    expect(page.locator("#results")).to_contain_text("1.466")
    assert paste("hits,misses,fa,cr\n20,5,10,15") == []
    expect(page.locator("#entry-error")).to_contain_text("Check the task")


def test_single_trials_get_no_results_but_a_way_forward(page, paste):
    trials = [(n // 20 + 1, n + 1, n % 2, int(n % 3 > 0), 400 + 7 * n % 90) for n in range(60)]
    for head, row in [
        ("", "{2}\t{3}"),
        ("", "P{0},{2},{3}"),
        ("", "{0},{1},{2},{3}"),
        ("", "{0},{2},{3},{4}"),
        ("id,stimulus,response\n", "{0},s{2},r{3}"),
        ("id,accuracy\n", "{0},{3}"),
    ]:
        assert paste(head + "\n".join(row.format(*trial) for trial in trials)) == [], row
        expect(page.locator("#trial-rows a")).to_be_visible()
    # Two factors of two levels do not make counts into trials.
    assert len(paste("\n".join(f"g{n % 2},c{n // 6},20,5,10,15" for n in range(12)))) == 12
    expect(page.locator("#trial-rows")).to_be_hidden()


def test_a_phone_shows_d_prime_the_notes_and_that_there_is_more(page, paste):
    page.set_viewport_size(PHONE)
    long = "a name that is much too long"
    paste(f"{long},b,c,hits,misses,fa,cr\n{long},{long},{long},25,0,10,15\nB,,,10,15,20,5")
    for part in (
        page.get_by_role("cell", name="2.3071"),
        page.locator("#row-notes li", has_text="from 1.000 to .980"),
        page.locator("#row-notes li", has_text="Row 3 (B): This is below chance"),
    ):
        box = part.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] < PHONE["width"]
    expect(page.get_by_role("region", name="Results")).to_have_class("pane overflows")
    assert list(copied(page)[0])[:8] == [long, "b", "c", "hits", "misses", "fa", "cr", "d_prime"]


@pytest.mark.exhaustive
def test_the_row_limit(page, paste):
    counts = np.random.default_rng(2).integers(1, 60, size=(10_000, 4))
    text = "\n".join("\t".join(map(str, row)) for row in counts)
    assert len(paste(text)) == 100
    expected = sdt.yes_no(**dict(zip(COUNTS, counts.T, strict=True))).d_prime
    np.testing.assert_allclose(
        np.array(column(copied(page), "d_prime"), float), expected, atol=6e-5
    )
    assert paste(text + "\n1\t2\t3\t4") == []
    expect(page.locator("#pasted-error")).to_contain_text("at most 10,000 rows")


def test_names_stay_text_in_the_page_and_in_a_spreadsheet(page, paste, tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", '"=1+1', "＝1+1"]
    names = [*formulas, '<b id="planted">x</b>', "a,=1+1", "007", "1-2", "Zoë"]
    cells = ['"{}"'.format(name.replace('"', '""')) for name in names]
    rows = paste("=2+2\thits\tmisses\tfa\tcr\n" + "".join(f"{c}\t10\t15\t20\t5\n" for c in cells))
    assert [row["=2+2"] for row in rows] == names
    expect(page.locator("#planted")).to_have_count(0)
    safe = ["'" * (name in formulas) + name.replace(",=", ",'=") for name in names]
    assert [row["'=2+2"] for row in copied(page)] == safe
    with page.expect_download() as download:
        page.get_by_role("button", name="Save it").click()
    download.value.save_as(tmp_path / "saved.csv")
    (tmp_path / "copied.html").write_text(clipboard_html(page), "utf-8")

    office = find_or_skip("LibreOffice", "soffice", "libreoffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--calc", "--convert-to", "xlsx", "saved.csv", "copied.html"]
    subprocess.run([office, profile, *convert], cwd=tmp_path, check=True, timeout=300)
    saved, pasted = (
        openpyxl.load_workbook(tmp_path / f"{n}.xlsx").active for n in ("saved", "copied")
    )
    assert [cell.value for cell in pasted["A"][1:]] == safe
    for sheet in (saved, pasted):
        assert {cell.data_type for row in sheet for cell in row} == {"n", "s"}
        assert sheet["F2"].value == -1.095
