// Without this script, every page is shown, one below the other. With it, the address holds all the state:
// #CHECK/TABLE?q=WORDS&line=LINE&sort=CHECK/TABLE:COLUMN:down
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pages = all(".page");
const query = document.querySelector("#query");
const results = document.querySelector("#search");
const bodies = new Map(all(".block tbody").map((body) => [body, [...body.rows]]));
// A row that is joined to the one above is of the same match, wherever sorting puts it.
const groups = new WeakMap();
for (const row of all(".block tbody tr")) groups.set(row, row.matches(".joined") ? groups.get(row.previousElementSibling) : row);
const texts = new WeakMap();
const collator = new Intl.Collator("en", { numeric: true });

function state() {
  const [place, options] = location.hash.slice(1).split(/\?(.*)/s);
  return { place, options: new URLSearchParams(options) };
}

function address(place, options) {
  const text = String(options).replaceAll("%2F", "/").replaceAll("%3A", ":");
  return `#${place}${text && "?"}${text}`;
}

// A number is found with or without its commas.
const plain = (text) => text.toLowerCase().replaceAll("·", " ").replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");

function textOf(row) {
  if (!texts.has(row)) texts.set(row, plain([...row.cells].map((cell) => cell.textContent).join(" ")));
  return texts.get(row);
}

function filter(block, words, line) {
  const rows = all("tbody tr", block);
  const found = rows.filter((row) => words.every((word) => textOf(row).includes(word)) && (!line || row.dataset.line === line));
  const wanted = new Set(found.map((row) => groups.get(row)));
  for (const row of rows) row.hidden = !wanted.has(groups.get(row));
  const count = rows.filter((row) => !row.hidden).length;
  block.hidden = Boolean(words.length && !count);
  block.classList.toggle("narrowed", count < rows.length);
  const note = block.querySelector(".filtered");
  if (note) {
    const why = words.length ? `have “${query.value.trim()}”` : `are behind the line ${line?.split("/").pop().replaceAll("_", " ")}`;
    note.hidden = count === rows.length;
    note.firstChild.textContent = `Filtered: only ${count.toLocaleString("en")} of the ${rows.length.toLocaleString("en")} listed rows are shown, those that ${why}${count > found.length ? " and their partners" : ""}.`;
  }
  return found.length;
}

function valueOf(row, header) {
  const cell = row.cells[header.cellIndex];
  const text = cell.querySelector(".null") ? "" : cell.textContent;
  // Seconds are not held against money.
  const unit = header.dataset.column === "delta" ? cell.nextElementSibling.textContent : "";
  return { row, text, unit, number: Number(text.replaceAll(",", "")) };
}

function sort(listing, wanted = "") {
  if ((listing.dataset.sorted ?? "") === wanted) return;
  listing.dataset.sorted = wanted;
  const body = listing.querySelector("tbody");
  let rows = bodies.get(body);
  for (const header of all("th[data-column]", listing)) {
    const direction = { [`${header.dataset.column}:up`]: 1, [`${header.dataset.column}:down`]: -1 }[wanted];
    header.ariaSort = direction ? (direction === 1 ? "ascending" : "descending") : null;
    if (!direction) continue;
    const kind = (each) => (each.text === "" ? 2 : Number.isNaN(each.number) ? 1 : 0);
    const before = (a, b) => direction * (a.number - b.number || collator.compare(a.text, b.text));
    const values = rows.map((row) => valueOf(row, header));
    rows = values.sort((a, b) => kind(a) - kind(b) || collator.compare(a.unit, b.unit) || before(a, b)).map((each) => each.row);
  }
  body.append(...rows);
}

function showResults(counts) {
  const found = counts.reduce((sum, count) => sum + count, 0);
  const tables = counts.filter(Boolean).length;
  results.querySelector("output").value = found
    ? `${found.toLocaleString("en")} ${found === 1 ? "row has" : "rows have"} “${query.value.trim()}”, in ${tables} ${tables === 1 ? "table" : "tables"}.`
    : `No listed row has “${query.value.trim()}”.`;
  const links = all(".cut").flatMap((note) => {
    const listing = note.closest(".listing");
    const textContent = `${listing.closest(".page").querySelector("h1 a").textContent}: ${listing.querySelector("h2 a").textContent}`;
    return ["; ", Object.assign(document.createElement("a"), { href: `#${listing.id}`, textContent })];
  });
  results.querySelector(".partial").hidden = !links.length;
  results.querySelector(".partial span").replaceChildren(...links.slice(1));
}

function show() {
  const { place, options } = state();
  const asked = options.get("q") ?? "";
  if (query.value.trim() !== asked) query.value = asked;
  const words = plain(asked).split(/\s+/).filter(Boolean);
  const target = document.getElementById(place);
  const current = target?.closest(".page") ?? pages.find((page) => page.id === place.split("/")[0]) ?? pages[0];
  const counts = all(".block").map((block) => filter(block, words, block === target ? options.get("line") : null));
  for (const page of pages) page.hidden = words.length ? !page.querySelector(".block:not([hidden])") : page !== current;
  for (const listing of all(".listing")) {
    sort(listing, options.getAll("sort").find((each) => each.startsWith(`${listing.id}:`))?.slice(listing.id.length + 1));
  }
  results.hidden = !words.length;
  document.body.classList.toggle("searching", Boolean(words.length));
  if (words.length) showResults(counts);
  for (const link of all("nav a")) link.ariaCurrent = !words.length && link.hash === `#${current.id}` ? "page" : null;
  document.title = `${words.length ? `Search for ${asked}` : current.dataset.title} – tieout`;
  document.documentElement.style.setProperty("--footer", `"${CSS.escape((!words.length && current.dataset.footer) || "")}"`);
  return words.length ? results : target?.closest(".listing") ?? current;
}

function arrive(event) {
  const shown = show();
  if (event && document.activeElement !== query) shown.querySelector("h1, h2").focus({ preventScroll: true });
  if (shown.matches(".listing")) shown.scrollIntoView();
  else scrollTo(0, 0);
}

query.addEventListener("input", () => {
  const { place, options } = state();
  // One step of Back undoes a whole search.
  const step = options.has("q") ? "replaceState" : "pushState";
  options.delete("line");
  if (query.value.trim()) options.set("q", query.value.trim());
  else options.delete("q");
  history[step](null, "", address(place, options));
  arrive();
});

addEventListener("click", ({ target }) => {
  if (target.matches(".skip")) document.querySelector("main > section:not([hidden]) h1").focus();
  const header = target.closest("th[data-column]");
  if (!header) return;
  const { place, options } = state();
  const listing = header.closest(".listing");
  const others = options.getAll("sort").filter((each) => !each.startsWith(`${listing.id}:`));
  options.delete("sort");
  for (const each of [...others, `${listing.id}:${header.dataset.column}:${header.ariaSort === "ascending" ? "down" : "up"}`]) {
    options.append("sort", each);
  }
  history.replaceState(null, "", address(place, options));
  show();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === query || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  query.focus();
});

addEventListener("hashchange", arrive);
query.hidden = false;
arrive();
