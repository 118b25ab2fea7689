// Editing the cells of a list of records in place. It builds on app.js.
"use strict";

const cellEditor = () => document.getElementById("cell-editor");
const cellFields = (form) => [...form.querySelectorAll(":is(input, select, textarea):not([type=hidden])")];

// The table is one stop for Tab. Inside it, the arrows move from cell to cell.
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function neighbour(cell, [down, right]) {
  const row = cell.closest("tr");
  const column = [...row.querySelectorAll("[data-cell]")].indexOf(cell);
  return row.parentElement.rows[row.sectionRowIndex + down]?.querySelectorAll("[data-cell]")[column + right] ?? cell;
}

on("focusin", "[data-cell]", (cell) => {
  for (const other of cell.closest("table").querySelectorAll("[data-cell][tabindex='0']")) other.tabIndex = -1;
  cell.tabIndex = 0;
});

// typedAhead holds the keys that are pressed while an editor is on its way, and is undefined at other times.
let typedAhead;

on("keydown", "[data-cell]", (cell, event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isText = event.key.length === 1;
  if (typedAhead !== undefined) typedAhead.push(event.key);
  else if (event.key in STEPS) neighbour(cell, STEPS[event.key]).focus();
  else if (event.key === "F2") openCell(cell, []);
  else if (isText && event.key !== " ") openCell(cell, [event.key]);
  else return;
  event.preventDefault();
});
on("click", "[data-cell]", (cell) => typedAhead ?? openCell(cell, []));

// editing is where the open editor stands, and where to go once it has closed.
let editing;
const editedCell = () => editing.row.querySelector(`[data-cell="${CSS.escape(editing.field)}"]`);

async function openCell(cell, keys) {
  typedAhead = keys;
  const row = cell.closest("tr");
  const answer = await ask(row.querySelector("a.row").href + "/cell?" + new URLSearchParams({ field: cell.dataset.cell }));
  typedAhead = undefined;
  if (answer.error) return announce(answer.error);
  if (answer.next) return location.reload(); // signed out
  if (!cell.isConnected || keys.includes("Escape")) return;

  const dialog = cellEditor();
  dialog.querySelector("div").innerHTML = answer.text;
  const form = dialog.querySelector("form");
  dialog.ariaLabel = cell.ariaLabel;
  editing = { row, field: cell.dataset.cell, step: [0, 0] };
  dialog.showModal();
  cover(dialog, cell.closest("td"));

  const [field] = cellFields(form);
  field.focus();
  field.select?.();
  const typed = keys.filter((key) => key.length === 1).join("");
  if (typed && field.matches("textarea, input:not([type=date])")) {
    field.value = typed;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    if (keys.includes("Enter")) form.requestSubmit();
  }
}

function cover(dialog, cell) {
  const margin = 8;
  const box = cell.getBoundingClientRect();
  dialog.style.minWidth = `${Math.min(box.width, innerWidth - 2 * margin)}px`;
  const left = Math.max(margin, Math.min(box.left, document.documentElement.clientWidth - dialog.offsetWidth - margin));
  const top = Math.max(margin, Math.min(box.top, innerHeight - dialog.offsetHeight - margin));
  dialog.style.translate = `${left + scrollX}px ${top + scrollY}px`;
}

const isChanged = (field) => (field.options ? field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected)) : field.value !== field.defaultValue);

// leaveCell saves what was changed, as a spreadsheet does when one moves on.
function leaveCell(form, step) {
  editing.step = step;
  if (cellFields(form).some(isChanged)) form.requestSubmit();
  else closeCell();
}

function closeCell() {
  cellEditor().close();
  neighbour(editedCell(), editing.step).focus();
}

on("keydown", "#cell-editor :is(input, select, textarea)", (field, event) => {
  const fields = cellFields(field.form);
  const leavesByTab = event.key === "Tab" && field === fields.at(event.shiftKey ? 0 : -1);
  const savesByEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing && !field.matches("input"); // an input does so itself
  if (!leavesByTab && !savesByEnter) return;
  event.preventDefault();
  leaveCell(field.form, [0, savesByEnter ? 0 : event.shiftKey ? -1 : 1]);
});
addEventListener("resize", () => cellEditor()?.open && cover(cellEditor(), editedCell().closest("td")));
on("mousedown", "#cell-editor", (dialog, event) => {
  if (event.target !== dialog) return; // only the backdrop is the dialog itself
  event.preventDefault();
  leaveCell(dialog.querySelector("form"), [0, 0]);
});

on("answered", "#cell-editor form", async () => {
  closeCell();
  const page = document.querySelector("#total[data-sums]") && (await fetchPage(location));
  const total = page && page.getElementById("total");
  if (total) renew(document.getElementById("total"), total);
});
