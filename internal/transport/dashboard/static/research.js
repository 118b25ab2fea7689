// Runs and monitors. It builds on app.js.
"use strict";

// A menu opens under its button, and stays within the window.
on("toggle", ".menu", (menu, event) => {
  if (event.newState !== "open") return;
  const margin = 8;
  const button = document.querySelector(`[popovertarget="${menu.getAttribute("id")}"]`).getBoundingClientRect();
  const left = Math.max(margin, Math.min(button.left, document.documentElement.clientWidth - menu.offsetWidth - margin));
  const top = Math.min(button.bottom + margin, innerHeight - menu.offsetHeight - margin);
  menu.style.translate = `${left}px ${top}px`;
  menu.classList.add("placed");
});
on("focus", ".menu [autofocus]", (field) => field.select());
on("beforetoggle", ".menu", (menu) => {
  menu.classList.remove("placed");
  menu.reset();
});

// A cell opens its row's dialog at its own source.
on("click", ".sheet [data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open);
  dialog.querySelectorAll(".cells details").forEach((cell, i) => (cell.open = String(i) === button.dataset.cell));
  dialog.querySelector(".cells [open]")?.scrollIntoView({ block: "nearest" });
});

on("click", "[data-pick]", (choice) => {
  const field = document.getElementById(choice.dataset.pick);
  field.value = choice.textContent;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.form.requestSubmit();
});

// A new schedule is in the person's own time zone.
document.addEventListener("DOMContentLoaded", () => {
  for (const zone of document.querySelectorAll("[name=zone]")) {
    zone.defaultValue ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
    zone.list.append(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name)));
  }
});
