// Searching, filtering and ticking the rows of a list. It builds on app.js.
"use strict";

on("click", "tr:has(a.row)", (row, event) => {
  if (!event.target.closest("a, button, input, label, select, summary") && getSelection().isCollapsed) row.querySelector("a.row").click();
});

// A search with data-live renews the elements that it names, as one types.
let searching, pause;
function stopSearching() {
  clearTimeout(pause);
  searching?.abort();
}

async function search(form) {
  searching = new AbortController();
  const address = location.pathname + "?" + new URLSearchParams(new FormData(form));
  const page = await fetchPage(address, searching.signal);
  if (!page || document.querySelector("dialog[open]")) return;
  const ids = form.dataset.live.split(" ");
  if (!page.getElementById(ids[0])) return location.assign(address); // signed out
  for (const id of ids) renew(document.getElementById(id), page.getElementById(id));
  history.replaceState(null, "", address);
}
on("input", "form[data-live]", (form) => {
  stopSearching();
  pause = setTimeout(search, 150, form);
});
on("submit", "form[data-live]", stopSearching);

// A link to a record suggests those that the list's own search finds, until one of several namesakes is chosen.
on("input", "[data-among]", (field) => {
  stopSearching();
  if (/#\d+$/.test(field.value)) return;
  pause = setTimeout(async () => {
    searching = new AbortController();
    const address = `${document.body.dataset.base}${field.dataset.among}/suggestions?${new URLSearchParams({ query: field.value })}`;
    const { text, error } = await ask(address, { headers: SCRIPTED, signal: searching.signal });
    if (!error && field.list) field.list.innerHTML = text; // its form may have gone meanwhile
  }, 150);
});

on("input", "[data-narrow]", (search) => {
  const wanted = search.value.toLowerCase();
  for (const row of document.getElementById(search.dataset.narrow).children) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  showSelection();
});

on("keydown", "[data-narrow]", (_, event) => event.key === "Enter" && event.preventDefault());

// A filter offers the tests and the control that suit its field. The hidden fields of the filters in force have the same names.
function suitTests(field) {
  const { operators = "", kind } = field.selectedOptions[0]?.dataset ?? {};
  const suited = operators.split(" ");
  const tests = field.form.querySelector("select[name=op]");
  for (const test of tests.options) {
    test.hidden = test.disabled = !suited.includes(test.value);
    test.text = (kind === "date" && test.dataset.ofDates) || test.dataset.words;
  }
  if (!suited.includes(tests.value)) tests.selectedIndex = [...tests.options].findIndex((test) => !test.hidden);

  const value = field.form.querySelector(".filter-value input");
  value.type = kind === "date" ? "date" : "text";
  value.setAttribute("list", kind === "boolean" ? "yes-or-no" : `values:${field.value}`);
  if (value.list?.dataset.of) value.dataset.among = value.list.dataset.of;
  else delete value.dataset.among;
}
on("change", "#filter select[name=field]", suitTests);
on("prepare", "*", (part) => part.querySelectorAll("#filter select[name=field]").forEach(suitTests));

// Ticking. A page has one such list. A box that stands for all of it leaves alone the rows that are narrowed away.

const selectable = () => [...document.querySelectorAll("[data-select]:enabled")];
const isInList = (box) => !box.closest("[hidden]");

function showSelection() {
  const all = document.querySelector("[data-select-all]");
  if (!all) return;
  const listed = selectable().filter(isInList);
  const ids = selectable().filter((box) => box.checked).map((box) => box.value);
  all.checked = listed.length > 0 && listed.every((box) => box.checked);
  all.indeterminate = ids.length > 0 && !all.checked;
  for (const count of document.querySelectorAll("[data-selected-count]")) count.textContent = ids.length.toLocaleString("en");
  for (const field of document.querySelectorAll("[type=hidden][name=ids]")) field.value = ids.join(" ");
  for (const part of document.querySelectorAll("[data-when-selected]")) part.hidden = ids.length < Number(part.dataset.whenSelected);
}

on("change", "[data-select-all]", (all) => {
  for (const box of selectable().filter(isInList)) box.checked = all.checked;
  showSelection();
});
on("change", "[data-select]", showSelection);
addEventListener("pageshow", showSelection); // going back restores the ticks
on("prepare", "*", showSelection);
