"""The HTML report in headless Chromium."""

import base64
import json
import os
import re
import shutil
import subprocess

import pytest

from support.project import ROOT, copy_checkout, run_dbt
from tieout.cli.main import main

pytestmark = pytest.mark.servers

HOSTILE = "</td><script>document.title='run'</script><img src=missing.png onerror=\"document.title='run'\">"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or pytest.fail(
        "On Debian: apt-get install chromium chromium-driver"
    )
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.set_window_size(1280, 900)
        yield driver


@pytest.fixture
def page(browser, tieout, write, tmp_path):
    amounts = ["9.00", "-3.00", "1100.00", "20.00", "", "0.50", "7.00"]
    left = write("a.csv", "id,amount,note\n" + "".join(f"k{n},{amount},x\n" for n, amount in enumerate(amounts)))
    right = write("b.csv", 'id,amount,note\nk6,7.00,"' + HOSTILE.replace('"', '""') + '"\nk7,1100.00,y\n')
    tieout("diff", left, right, "--key", "id", "--type", "amount=decimal(9,2)", "--html", "r.html")
    browser.get_log("performance")
    browser.get((tmp_path / "r.html").as_uri())
    return browser


@pytest.fixture(scope="module")
def bad_night(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("night"))
    run_dbt(folder, "build", "--select", "+weekly_sales__ledger+", "--vars", "{tieout_as_of: 2026-03-01}")
    run_dbt(folder, "build", "--vars", "{tieout_bad_night: true}")
    assert main(["report", "--project-dir", str(folder), "--html", str(folder / "r.html")]) == 1
    return (folder / "r.html").as_uri()


def column(page, table, position):
    cells = page.find_elements("css selector", f"[aria-label='{table}'] td:nth-child({position})")
    return [cell.text for cell in cells if cell.is_displayed()]


def shown(page):
    # The script answers a new address after the click has returned.
    page.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    return page.find_element("tag name", "main").text


def press(page, *keys):
    page.switch_to.active_element.send_keys(*keys)


def test_one_search_finds_a_number_without_its_commas_and_back_undoes_it(page):
    press(page, "/")
    press(page, "1100")
    assert (column(page, "Only on the left", 1), column(page, "Only on the right", 1)) == (["k2"], ["k7"])
    assert "2 rows have “1100”, in 2 tables." in shown(page)
    assert "Filtered: only 1 of the 6 listed rows" in shown(page)
    page.refresh()
    assert (page.title, column(page, "Only on the left", 1)) == ("Search for 1100 – tieout", ["k2"])
    page.back()
    assert "Only in a.csv" in shown(page) and len(column(page, "Only on the left", 1)) == 6


def test_a_search_says_which_tables_are_cut_short(browser, tieout, write, tmp_path):
    left = write("a.csv", "id\n" + "".join(f"k{number:04}\n" for number in range(1001)))
    tieout("diff", left, write("b.csv", "id\nother\n"), "--key", "id", "--html", "r.html")
    browser.get((tmp_path / "r.html").as_uri() + "#?q=k1000")
    assert "No listed row has “k1000”" in shown(browser)
    assert "only their listed rows were searched: a.csv against b.csv: Only in a.csv" in shown(browser)


def test_sorting_by_keyboard_puts_blanks_last_and_is_in_the_address(page):
    header = page.find_element("css selector", "[aria-label='Only on the left'] th:nth-child(2) button")
    header.send_keys("\n")
    rising = ["-3.00", "0.50", "9.00", "20.00", "1,100.00"]
    assert column(page, "Only on the left", 2) == [*rising, "NULL"]
    header.send_keys(" ")
    page.refresh()
    assert column(page, "Only on the left", 2) == [*rising[::-1], "NULL"]


def test_a_hostile_cell_stays_text_and_nothing_is_fetched(page):
    values = page.find_elements("css selector", ".differences mark")
    assert values[1].get_attribute("textContent").replace("·", " ") == HOSTILE
    assert (page.title, page.find_elements("tag name", "img"), page.get_log("browser")) == (
        "a.csv against b.csv: differed – tieout",
        [],
        [],
    )
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in requests if not url.startswith("data:")} == {page.current_url}


def test_the_overview_is_by_what_is_at_stake_and_says_what_is_new(browser, bad_night):
    browser.get(bad_night)
    rows = [row.text for row in browser.find_elements("css selector", ".overview tbody tr")]
    assert "orders" in rows[0] and "25,430.85 EUR" in rows[0]
    assert all(
        words in rows[1] for words in ("weekly_sales", "1,940.00", "12.5%", "New: it was balanced in 2026-03-01.")
    )
    assert "balanced" in rows[-1]


def test_each_page_has_a_link_by_name_and_a_title(browser, bad_night):
    browser.get(bad_night)
    for name, words in {
        "orders": "Only in shop.orders",
        "search_index": "Age of breaks",
        "weekly_sales__ledger": "weekly_sales__add_region\n▲ First unexplained stage",
        "settlement__sales": "likely_duplicate",
        "settlement__statement": "Total to chase",
    }.items():
        assert words not in shown(browser)
        browser.find_element("xpath", f"//nav//a[contains(., '{name}')]").send_keys("\n")
        assert words in shown(browser)
        assert (browser.switch_to.active_element.text, browser.title.split(":")[0]) == (name, name)
        assert browser.current_url.endswith(f"#{name}")


def printed(browser, path):
    path.write_bytes(base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})["data"]))
    return subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, text=True, check=True).stdout


def test_a_statement_leads_to_its_rows_and_prints_whole(browser, bad_night, tmp_path):
    browser.get(f"{bad_night}#settlement__statement")
    assert re.search(r"Period\s+As of .*Total to chase.*?63\.00", shown(browser), re.DOTALL)
    browser.find_element("link text", "Overdue").click()
    assert "behind the line overdue" in shown(browser)
    assert set(column(browser, "Rows behind the lines", 2)) == {"overdue"}
    paper = printed(browser, tmp_path / "statement.pdf")
    assert "Approved by" in paper.split("\f")[0] and "Filtered: only" in paper


def test_print_repeats_the_headers_and_cuts_no_column(browser, tieout, write, tmp_path):
    header = ",".join(["id", *(f"c{number}" for number in range(18)), "end"])
    rows = "".join(f"k{number},{'some words,' * 18}z9\n" for number in range(120))
    tieout("diff", write("a.csv", f"{header}\n{rows}"), write("b.csv", header), "--key", "id", "--html", "r.html")
    browser.get((tmp_path / "r.html").as_uri())
    sheets = [sheet for sheet in printed(browser, tmp_path / "rows.pdf").split("\f") if "z9" in sheet]
    assert len(sheets) > 1 and all("end" in sheet for sheet in sheets)
    assert sum(sheet.count("z9") for sheet in sheets) == 120


def test_a_narrow_screen_in_the_dark(browser, bad_night):
    screen = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    )
    try:
        browser.get(bad_night)
        for link in [each.get_attribute("href") for each in browser.find_elements("css selector", "nav a")]:
            browser.get(link)
            assert shown(browser) and browser.execute_script("return document.documentElement.scrollWidth") <= 390, link
        paper = browser.find_element("tag name", "body").value_of_css_property("background-color")
        assert max(map(int, re.findall(r"\d+", paper)[:3])) < 50
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


@pytest.fixture
def march(browser, tieout, tmp_path):
    shutil.copytree(ROOT / "exports/bank", tmp_path, dirs_exist_ok=True)
    tieout("match", "ledger.csv", "bank.csv", "--as-of", "2026-03-31", "--account", 'Current "1"', "--html", "r.html")
    browser.get((tmp_path / "r.html").as_uri())
    return browser


def test_a_search_finds_a_matched_row_with_its_partners(march):
    press(march, "/")
    press(march, "212.40")
    assert "1 row has “212.40”" in shown(march)
    assert column(march, "Matched rows", 5) == ["-212.40", "-87.60", "-300.00"]


def test_cheque_numbers_and_both_names_are_on_screen(march):
    for table, text in (("Open items", "7002"), ("Suggestions", "Pennant Haulage"), ("Suggestions", "PENNANT HAULAGE")):
        cell = march.find_element("xpath", f"//*[@aria-label='{table}']//td[contains(., '{text}')]")
        assert cell.rect["x"] + cell.rect["width"] < 1230


def test_a_month_prints_short_with_its_pages_numbered(march, tmp_path):
    march.find_element("link text", "Outstanding payments").click()
    assert "Subtotal: outstanding payments" in shown(march)
    first, second, _ = printed(march, tmp_path / "month.pdf").split("\f")
    assert "Ties at 15,356.50" in first and "Approved by" in first
    assert "7002" in second and "CHEQUE 007001" not in second
    assert re.search(r'Current "1" · 2026-03-02 to 2026-03-31 · Ties\s+Page 2 of 2', second)
