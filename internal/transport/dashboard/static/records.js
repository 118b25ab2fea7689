// The pages of records and approvals. It builds on app.js.
"use strict";

// Editing a record's detail in place. Only one is open, since saving it leaves the page.

function showEditor(detail, editing) {
  detail.querySelector(".shown").hidden = editing;
  detail.querySelector("form").hidden = !editing;
  detail.querySelector(editing ? "form :is(input, select, textarea)" : "[data-edit]").focus();
}

on("click", "[data-edit]", (button) => {
  document.querySelector(".details form:not([hidden])")?.reset();
  showEditor(button.closest("dd"), true);
  document.activeElement.select?.();
});
on("reset", ".details form", (form) => {
  clearProblem(form);
  showEditor(form.closest("dd"), false);
});
on("keydown", ".details form", (form, event) => event.key === "Escape" && form.reset());

// A note that is being written outlasts the page, which every other change to the record reloads.
const draftKey = () => "draft of " + location.pathname;
const keepDraft = (form) => sessionStorage.setItem(draftKey(), new URLSearchParams(new FormData(form)));
on("input", ".composer", keepDraft);
on("refused", ".composer", keepDraft);
on("submit", ".composer", () => sessionStorage.removeItem(draftKey()));
document.addEventListener("DOMContentLoaded", () => {
  const composer = document.querySelector(".composer");
  if (composer) for (const [name, value] of new URLSearchParams(sessionStorage.getItem(draftKey()) ?? "")) composer.elements[name].value = value;
});

// How one file is read says nothing about the next. What is set before the first is meant for it.
const hadFile = new WeakSet();
on("input", "[data-resets]", (file) => {
  if (hadFile.has(file)) for (const name of file.dataset.resets.split(" ")) file.form.elements[name].value = "";
  hadFile.add(file);
});

// Dragging a deal to a stage chooses that stage in its "Move to" list.

let dragged;
const moveTo = (stage) => dragged && [...dragged.querySelector("select").options].slice(1).find((option) => option.value === stage.dataset.stage);

on("dragstart", ".deal[draggable]", (deal, event) => {
  dragged = deal;
  event.dataTransfer.setData("text/plain", deal.querySelector("a").textContent);
});
on("dragover", ".stage", (stage, event) => {
  if (!moveTo(stage)) return;
  event.preventDefault();
  stage.classList.add("target");
});
on("dragleave", ".stage", (stage) => stage.classList.remove("target"));
on("drop", ".stage", (stage, event) => {
  const option = moveTo(stage);
  stage.classList.remove("target");
  if (!option) return;
  event.preventDefault();
  option.selected = true;
  option.form.requestSubmit();
});
on("dragend", ".deal", () => (dragged = undefined));
