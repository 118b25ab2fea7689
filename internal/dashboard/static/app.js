// Pages are rendered by the server. This script sends their forms without leaving them, so that
// a refusal loses no typing, and gives meaning to a few data-* attributes.
"use strict";

const SCRIPTED = { "Errand-Script": "1" };
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, true);

// This runs before the first paint, so a chosen theme does not flash.
const applyTheme = () => (document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "");
applyTheme();
on("change", "[name=theme]", (choice) => {
  localStorage.setItem("theme", choice.value);
  applyTheme();
});

// Forms

// Names are read as attributes because a form's fields hide its properties.
const option = (form, button, name) => button?.getAttribute("form" + name) ?? form.getAttribute(name);

on("submit", "form[method=post]", async (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  const question = button?.dataset.confirm;
  if (form.ariaBusy || (question && !(await confirmed(question, button.textContent)))) return;
  form.ariaBusy = "true";
  (button ?? form.querySelector("button"))?.classList.add("busy");
  const leaving = await send(form, button);
  if (!leaving) settle(form);
});

function settle(form) {
  form.ariaBusy = null;
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
}
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach(settle));

// A chosen file is the whole body, so that the server can stream it.
function request(form, button) {
  const entries = [...new FormData(form, button)];
  const fields = new URLSearchParams(entries.filter(([, value]) => typeof value === "string"));
  const file = entries.map(([, value]) => value).find((value) => value.name);
  if (!file) return { method: "POST", body: fields, headers: SCRIPTED };
  fields.set("filename", file.name);
  return { method: "POST", body: file, headers: { ...SCRIPTED, "Errand-Fields": fields } };
}

let lastSent = 0;

// send tells whether the browser is leaving the page. A quiet request yields to any later one.
async function send(form, button, quietly = false) {
  const turn = ++lastSent;
  try {
    const reply = await fetch(option(form, button, "action"), request(form, button));
    const text = await reply.text();
    if (quietly && turn !== lastSent) return false;
    clearProblem(form);
    if (!reply.ok) return showProblem(form, button, JSON.parse(text).error, quietly);
    if (reply.headers.has("Location")) {
      form.removeAttribute("data-edited");
      location.assign(reply.headers.get("Location"));
      return true;
    }
    place(document.getElementById(button?.dataset.into ?? form.dataset.into), text, quietly);
  } catch {
    showProblem(form, button, { message: "The server did not answer. Check your connection, and try again." }, quietly);
  }
  return false;
}

function place(target, html, quietly) {
  const focused = target.contains(document.activeElement) && document.activeElement.name;
  target.innerHTML = html;
  const dialog = target.closest("dialog");
  if (dialog) {
    const next = target.querySelector("[data-next]")?.dataset.next;
    dialog.addEventListener("close", () => (next ? location.assign(next) : location.reload()));
    if (!dialog.open) dialog.showModal();
  }
  prepare(target);
  const again = focused && target.querySelector(`[name="${CSS.escape(focused)}"]`);
  (target.querySelector("[autofocus]") || again || null)?.focus();
  if (!quietly && !again) target.firstElementChild?.scrollIntoView({ block: "nearest" });
}

function clearProblem(form) {
  form.querySelector(".problem")?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

function showProblem(form, button, error, quietly) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", id: "problem", role: "alert", textContent: error.message });
  if (error.code === "insufficient_credit") {
    problem.append(" ", Object.assign(document.createElement("a"), { href: document.body.dataset.base + "/billing", textContent: "Add credit" }));
  }
  const field = error.field && form.querySelector(`[name="${CSS.escape(error.field)}"]:not([type=hidden])`);
  const holder = field?.closest(".field");
  const actions = button?.closest(".actions") ?? [...form.querySelectorAll(".actions")].at(-1);
  if (holder) {
    const label = holder.querySelector("span")?.firstChild.textContent.trim();
    if (label && error.message.startsWith(error.field + " ")) problem.textContent = label + error.message.slice(error.field.length);
    holder.append(problem);
    field.ariaInvalid = "true";
    field.setAttribute("aria-errormessage", problem.id);
    field.closest("details")?.setAttribute("open", "");
  } else if (actions) {
    actions.before(problem);
  } else {
    document.getElementById("notices").replaceChildren(problem);
  }
  if (quietly) return false;
  if (holder) field.focus();
  problem.scrollIntoView({ block: "center" });
  return false;
}

function confirmed(question, verb) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

on("change", "[data-submit]", (field) => field.form.requestSubmit());

// An editor is checked whenever a field is left, and warns before its changes are lost.
on("change", "[data-checked] :is(input, select, textarea)", ({ form }) => form.ariaBusy || send(form, form.querySelector("[data-check]"), true));
on("input", "form[data-guarded]", (form) => form.setAttribute("data-edited", ""));
addEventListener("beforeunload", (event) => document.querySelector("[data-edited]") && event.preventDefault());

// Small controls

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-back]", () => history.back());
on("click", "#notices > *", (notice) => notice.remove());

on("click", "[data-fill]", (button) => {
  const field = document.getElementById(button.dataset.fill);
  field.value = button.dataset.text ?? button.textContent;
  field.focus();
});

on("input", "[data-clears]", (field) => {
  const outdated = document.getElementById(field.dataset.clears);
  if ("value" in outdated) outdated.value = "";
  else outdated.replaceChildren();
});

on("click", "[data-add]", (button) => {
  const blank = document.getElementById(button.dataset.add);
  blank.before(blank.content.cloneNode(true));
  blank.previousElementSibling.querySelector("input:not([type=hidden])").focus();
});
on("click", "[data-remove]", (button) => button.closest("[data-item]").remove());

on("change", "[data-all]", (master) => {
  for (const box of master.closest("table").querySelectorAll("tbody tr:not([hidden]) [type=checkbox]")) box.checked = master.checked;
});

on("input", "[data-narrow]", (search) => {
  const wanted = search.value.toLowerCase();
  for (const row of document.getElementById(search.dataset.narrow).children) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});

on("click", "[data-copy]", async (button) => {
  const source = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(source);
  // Without https there is no clipboard API, and the text stays selected for the keyboard.
  const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  if (!copied) return;
  getSelection().removeAllRanges();
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

on("click", "tr:has(a.row)", (row, event) => {
  if (!event.target.closest("a, button, input, select, summary") && getSelection().isCollapsed) row.querySelector("a.row").click();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
    event.target.form?.querySelector("button:not([type=button], [hidden], [formaction])")?.click();
  } else if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    const field = document.querySelector("main [type=search], main [data-main-field]");
    if (field) event.preventDefault();
    field?.focus();
  }
});

// Work in progress

// An element is refreshed for as long as it has data-poll. If the server leaves it out, the whole page has changed.
async function poll(wait) {
  const watched = document.querySelector("[data-poll]");
  if (!watched) return;
  await new Promise((resolve) => setTimeout(resolve, wait));
  const reply = !document.hidden && (await fetch(location, { headers: SCRIPTED }).catch(() => null));
  if (reply?.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = watched.id ? page.getElementById(watched.id) : page.querySelector("[data-poll]");
    if (!fresh) return location.reload();
    watched.replaceWith(fresh);
    prepare(fresh);
  }
  poll(Math.min(wait * 1.3, 3000));
}

function prepare(root) {
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
    if ("exact" in time.dataset) time.textContent = moment.toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  prepare(document);
  document.querySelector(`[name=theme][value="${document.documentElement.dataset.theme}"]`)?.click();
  poll(400);
});
