// What the pages of the functions area add to app.js.
"use strict";

// These fields grow to show a long value, but Enter checks the form, as in any other. Shift+Enter breaks the line.
on("keydown", "[data-one-line]", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  check(field.form);
});

// The same rule names a parameter on the server, if its own field is left empty.
const parameterNameFor = (field) => field.replace(/\W+/g, "_").replace(/^_+|_+$/g, "");
on("input", ".value [name=v_name]", (name) => {
  name.closest(".value").querySelector("[name=v_variable]").placeholder = parameterNameFor(name.value) || "its name";
});

on("change", "[name=v_source]", (source) => {
  const row = source.closest(".value");
  const variable = row.querySelector("[name=v_variable]");
  const text = row.querySelector("[name=v_text]");
  if (source.value === "call") variable.setAttribute("list", "call-variables");
  else variable.removeAttribute("list");
  if (source.value === "fixed") text.value ||= source.form.elements["argument:" + variable.value]?.value ?? "";
  if (source.value === "template" && !text.value) text.value = `%(${variable.value || "name"})s`;
});

// A test's result says so once the function or its values have changed.
on("input", ".editor", (editor) => editor.querySelector("#result > *")?.classList.add("changed-since"));

// A credential that was added in another tab joins the menu when one comes back.
addEventListener("focus", async () => {
  const menu = document.querySelector("[data-credentials]");
  const page = menu && (await fetchPage(document.body.dataset.base + "/functions/new?from=openapi"));
  if (!page) return;
  const listed = [...menu.options].map((option) => option.value);
  for (const option of [...(page.querySelector("[data-credentials]")?.options ?? [])]) {
    if (!listed.includes(option.value)) menu.add(new Option(option.text));
  }
});

on("input", "form:has(#redirect-name) [name=name]", (name) => (document.getElementById("redirect-name").textContent = name.value || "NAME"));

document.addEventListener("DOMContentLoaded", () => document.querySelector("form[data-at-once]")?.requestSubmit());
