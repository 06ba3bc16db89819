// The table of features. Only one page of rows is ever in the document.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const ranks = data.names.map((_, row) => row);
const searchable = data.names.map((name) => name.toLowerCase());
const columns = [
  { cells: ranks.map((row) => String(row + 1)) },
  { cells: data.names, is_text: true, is_name: true },
  ...data.columns.map((column) => ({ ...column, cells: column.cells.split("|") })),
];
const headers = [...byId("features").tHead.rows[0].cells];
// IL2 comes before IL10. Intl.Collator would do this too, but far more slowly.
const textKey = (text) => text.toLowerCase().replace(/\d+/g, (n) => n.padStart(16, "0"));
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
let sorted = ranks;
let matches = ranks;
let first = 0;

function drawRow(row) {
  const line = document.createElement("tr");
  for (const column of columns) {
    const cell = line.insertCell();
    cell.textContent = column.cells[row];
    if (column.is_name) cell.title = column.cells[row];
    if (column.is_text) cell.className = column.is_name ? "name" : "text";
    if (column.hits?.[row] === "1") cell.className = "hit";
  }
  return line;
}

function drawPage(start) {
  first = start;
  const page = matches.slice(first, first + data.page);
  byId("features").tBodies[0].replaceChildren(...page.map(drawRow));
  const [from, to, of] = [first + 1, first + page.length, matches.length].map((n) =>
    n.toLocaleString("en"),
  );
  byId("count").textContent = page.length ? `${from} to ${to} of ${of}` : "No match";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + data.page >= matches.length;
}

function filter() {
  const query = byId("search").value.trim().toLowerCase();
  const onlyHits = byId("only-hits").checked;
  matches = sorted.filter(
    (row) => searchable[row].includes(query) && (!onlyHits || data.hits[row] === "1"),
  );
  drawPage(0);
}

// Blank cells come last either way. Cells that show the same value keep their rank.
function sortBy(header, { cells, is_text, largest_first }) {
  const before = header.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : !largest_first;
  const keys = cells.map(is_text ? textKey : parseFloat);
  const sign = ascending ? 1 : -1;
  sorted = ranks
    .filter((row) => cells[row])
    .sort((a, b) => sign * compare(keys[a], keys[b]))
    .concat(ranks.filter((row) => !cells[row]));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  filter();
}

headers.forEach((header, k) => (header.onclick = () => sortBy(header, columns[k])));
byId("search").oninput = byId("only-hits").onchange = filter;
byId("previous").onclick = () => drawPage(first - data.page);
byId("next").onclick = () => drawPage(first + data.page);
byId("controls").hidden = false;
filter();

// In a notebook's frame a link to a section would load the notebook itself.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  };
}
