// Without this script, every page is shown, one below the other.
const pages = [...document.querySelectorAll(".page")];

function showPage(event) {
  const current = pages.find((page) => `#${page.id}` === location.hash) ?? pages[0];
  for (const page of pages) page.hidden = page !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current.id}` ? "page" : null;
  if (event) current.querySelector("h1").focus();
  scrollTo(0, 0);
}

function search(listing, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...listing.querySelectorAll("tbody tr")];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  listing.querySelector("output").value = words.length ? `${rows.filter((row) => !row.hidden).length} found` : "";
}

function sort(header) {
  const table = header.closest("table");
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  header.ariaSort = direction === 1 ? "ascending" : "descending";
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map((row) => {
    const text = row.cells[header.cellIndex].textContent;
    return { row, text, number: Number(text.replaceAll(",", "")) };
  });
  const isText = (each) => Number.isNaN(each.number);
  rows.sort((a, b) => isText(a) - isText(b) || direction * (a.number - b.number || collator.compare(a.text, b.text)));
  table.tBodies[0].append(...rows.map((each) => each.row));
}

addEventListener("hashchange", showPage);
addEventListener("input", ({ target }) => search(target.closest(".listing"), target.value));
addEventListener("click", ({ target }) => target.closest("th button") && sort(target.closest("th")));
showPage();
