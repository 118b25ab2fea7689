// Editing the cells of a list of records in place. It builds on app.js.
"use strict";

const cellEditor = () => document.getElementById("cell-editor");

// The table is one stop for Tab. Inside it, the arrows move from cell to cell.
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const STAY = [0, 0];

function neighbour(cell, [down, right]) {
  const row = cell.closest("tr");
  const column = [...row.querySelectorAll("[data-cell]")].indexOf(cell);
  return row.parentElement.rows[row.sectionRowIndex + down]?.querySelectorAll("[data-cell]")[column + right] ?? cell;
}

on("focusin", "[data-cell]", (cell) => {
  for (const other of cell.closest("table").querySelectorAll("[data-cell][tabindex='0']")) other.tabIndex = -1;
  cell.tabIndex = 0;
});

// early holds the keys that are pressed while the server is being asked, so that a quick typist loses none. It is unset at other times.
let early;
const isText = (key) => key.length === 1;
// A key that writes comes as keydown and then as keypress. Each key is taken from the last event that it has.
const isLast = ({ type, key }) => (type === "keypress") === (isText(key) || key === "Enter");
const isShortcut = (event) => event.metaKey || (event.type === "keydown" && (event.ctrlKey || event.altKey));

function takeEarly() {
  const keys = early ?? [];
  early = undefined;
  return keys;
}

for (const type of ["keydown", "keypress"]) {
  on(type, "[data-cell]", (cell, event) => isLast(event) && !isShortcut(event) && press(cell, [event.key]) && event.preventDefault());
  addEventListener(type, (event) => {
    if (!early || isShortcut(event)) return;
    event.stopPropagation();
    if (!isLast(event)) return;
    event.preventDefault();
    if (event.key === "Backspace") early.pop();
    else if (isText(event.key) || event.key in STEPS || ["Enter", "Tab", "Escape"].includes(event.key)) early.push(event.key);
  }, true);
}

// press acts on a cell that has no editor open, and tells whether the first key meant anything there.
function press(cell, [key, ...later]) {
  if (key in STEPS) {
    neighbour(cell, STEPS[key]).focus();
    press(document.activeElement, later);
  } else if (key === "Enter" || key === "F2") openCell(cell, later);
  else if (key && isText(key) && key !== " ") openCell(cell, [key, ...later]);
  else return false;
  return true;
}

on("click", "[data-cell]", (cell) => early ?? openCell(cell, []));

// editing is where the open editor stands, and where to go once it has closed.
let editing;
const editedCell = () => editing.row.querySelector(`[data-cell="${CSS.escape(editing.field)}"]`);

async function openCell(cell, keys) {
  early = keys;
  const row = cell.closest("tr");
  const answer = await ask(row.querySelector("a.row").href + "/cell?" + new URLSearchParams({ field: cell.dataset.cell }));
  takeEarly();
  if (answer.error) return announce(answer.error);
  if (answer.next) return location.reload(); // signed out
  if (!cell.isConnected) return;

  const dialog = cellEditor();
  dialog.querySelector("div").innerHTML = answer.text;
  dialog.ariaLabel = cell.ariaLabel;
  editing = { row, field: cell.dataset.cell, step: STAY, later: [] };
  dialog.showModal();
  cover(dialog, cell.closest("td"));
  const [field] = controlsOf(dialog);
  field.focus();
  field.select?.();
  typeInto(field, keys);
}

function typeInto(field, keys) {
  const end = [...keys, "End"].findIndex((key) => !isText(key));
  const typed = keys.slice(0, end).join("");
  if (typed && field.options) field.value = [...field.options].find((o) => o.text.toLowerCase().startsWith(typed.toLowerCase()))?.value ?? field.value;
  else if (typed && field.type === "date") return; // a calendar takes its digits in the browser's own order
  else if (typed) field.value = typed;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  if (keys[end] === "Escape") closeCell();
  else if (keys[end] === "Enter" || keys[end] === "Tab") leaveCell(field.form, keys[end] === "Tab" ? STEPS.ArrowRight : STAY, keys.slice(end + 1));
}

function cover(dialog, cell) {
  const margin = 8;
  const box = cell.getBoundingClientRect();
  dialog.style.minWidth = `${Math.min(box.width, innerWidth - 2 * margin)}px`;
  const left = Math.max(margin, Math.min(box.left, document.documentElement.clientWidth - dialog.offsetWidth - margin));
  const top = Math.max(margin, Math.min(box.top, innerHeight - dialog.offsetHeight - margin));
  dialog.style.translate = `${left + scrollX}px ${top + scrollY}px`;
}

// leaveCell saves what was changed, as a spreadsheet does when one moves on.
function leaveCell(form, step, later = []) {
  Object.assign(editing, { step, later });
  if (controlsOf(form).some(isChanged)) form.requestSubmit();
  else closeCell();
}

function closeCell() {
  cellEditor().close();
  neighbour(editedCell(), editing.step).focus();
  press(document.activeElement, [...editing.later, ...takeEarly()]);
}

on("keydown", "#cell-editor :is(input, select, textarea)", (field, event) => {
  const isAtEdge = field === controlsOf(field.form).at(event.shiftKey ? 0 : -1) && field.type !== "date"; // a date has parts of its own
  if (event.key !== "Tab" || !isAtEdge) return;
  event.preventDefault();
  leaveCell(field.form, event.shiftKey ? STEPS.ArrowLeft : STEPS.ArrowRight);
});
// In an input, Enter presses Save by itself, unless it picks a suggestion.
on("click", "#cell-editor .primary", (save, event) => {
  event.preventDefault();
  leaveCell(save.form, STAY);
});
on("keypress", "#cell-editor :is(select, textarea)", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  leaveCell(field.form, STAY);
});
addEventListener("resize", () => cellEditor()?.open && cover(cellEditor(), editedCell().closest("td")));
on("mousedown", "#cell-editor", (dialog, event) => {
  if (event.target !== dialog) return; // only the backdrop is the dialog itself
  event.preventDefault();
  leaveCell(dialog.querySelector("form"), STAY);
});

on("submit", "#cell-editor form", () => (early ??= []));
on("refused", "#cell-editor form", () => {
  takeEarly();
  Object.assign(editing, { step: STAY, later: [] });
});
on("answered", "#cell-editor form", async () => {
  closeCell();
  const page = document.querySelector("#total[data-sums]") && (await fetchPage(location));
  const total = page && page.getElementById("total");
  if (total) renew(document.getElementById("total"), total);
});
