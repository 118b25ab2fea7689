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
  if (form.ariaBusy || (question && !(await confirmed(question, button)))) return;
  form.ariaBusy = "true";
  (button ?? form.querySelector("button"))?.classList.add("busy");
  await checking; // its answer must not arrive after this one's
  const leaving = await send(form, button);
  if (!leaving) settle(form);
});

function settle(form) {
  form.ariaBusy = null;
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
}
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach(settle));

function labelOf(field) {
  const label = field.closest("label");
  const words = field.ariaLabel ?? (label?.querySelector("span")?.firstChild ?? label)?.textContent ?? "";
  return words.replace(/\s*\(?\$\)?\s*$/, "").trim();
}

// The server words its messages with the form's labels. Controls that share a name have none.
function labelsOf(form) {
  const labels = new Map();
  for (const field of form.querySelectorAll(":is(input, select, textarea)[name]:not([type=hidden])")) labels.set(field.name, labels.has(field.name) ? "" : labelOf(field));
  return new URLSearchParams([...labels]);
}

// A chosen file follows the other fields in the body, so that the server can stream it.
function request(form, button) {
  const entries = [...new FormData(form, button)];
  const fields = new URLSearchParams(entries.filter(([, value]) => typeof value === "string"));
  fields.set("errand-labels", labelsOf(form));
  const file = entries.map(([, value]) => value).find((value) => value.name);
  if (!file) return { method: "POST", body: fields, headers: SCRIPTED };
  fields.set("filename", file.name);
  const encoded = fields.toString();
  return { method: "POST", body: new Blob([encoded, file]), headers: { ...SCRIPTED, "Errand-Fields-Length": encoded.length } };
}

let lastSent = 0;

// ask gives the server's text and where it leads, or else its refusal.
async function ask(address, options = { headers: SCRIPTED }) {
  try {
    const reply = await fetch(address, options);
    const text = await reply.text();
    return reply.ok ? { text, next: reply.headers.get("Location") } : { error: JSON.parse(text).error };
  } catch {
    return { error: { message: "The server did not answer. Check your connection, and try again." } };
  }
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// fetchPage gives nothing if the server does not answer with the page.
async function fetchPage(address, signal) {
  const { text, error } = await ask(address, { headers: SCRIPTED, signal });
  return !error && parse(text);
}

// send tells whether the browser is leaving the page. A quiet request yields to any later one.
async function send(form, button, quietly = false) {
  const turn = ++lastSent;
  const { text, next, error } = await ask(option(form, button, "action"), request(form, button));
  if (quietly && turn !== lastSent) return false;
  if (overtaken.delete(form) && button?.name !== "commit") return send(form, button);
  clearProblem(form);
  if (error) {
    form.dispatchEvent(new Event("refused"));
    return showProblem(form, button, error, quietly);
  }
  if (next) {
    form.removeAttribute("data-edited");
    location.assign(next);
    return true;
  }
  const ids = (button?.dataset.into ?? form.dataset.into).split(" ");
  if (ids.length === 1) place(document.getElementById(ids[0]), text, quietly);
  else mergeParts(ids, text);
  form.dispatchEvent(new Event("answered"));
  return false;
}

// With several ids in data-into, each element takes the children of its namesake in the answer.
// A child with data-key stays as it is while the answer has that key, so that typing in it is not disturbed.
function mergeParts(ids, html) {
  const answer = parse(html);
  for (const id of ids) {
    const target = document.getElementById(id);
    if (!target) continue;
    const present = new Map([...target.children].map((child) => [child.dataset.key, child]));
    const wanted = [...answer.getElementById(id).children].map((child) => (child.dataset.key && present.get(child.dataset.key)) || child);
    for (const child of [...target.childNodes]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((child, i) => child.parentNode === target || target.insertBefore(child, target.children[i] ?? null));
    prepare(target);
  }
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
  // A secret is shown once, so a second Enter copies it and does not close it.
  (target.querySelector("#secret [data-copy], [autofocus]") || again || null)?.focus();
  if (!quietly && !again) (target.offsetHeight < innerHeight ? target : target.firstElementChild)?.scrollIntoView({ block: "nearest" });
}

function clearProblem(form) {
  form.querySelector(".problem")?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

// A link in a refusal opens another tab, so that what was typed here stays.
const besideThisPage = (href, textContent) => Object.assign(document.createElement("a"), { href, textContent, target: "_blank" });

function wordProblem(error) {
  if (error.top_up_url && error.message.endsWith(error.top_up_url)) {
    return [error.message.slice(0, -error.top_up_url.length), besideThisPage(document.body.dataset.base + "/billing", "Billing"), "."];
  }
  if (error.code === "unauthorized" && document.querySelector(".person, [action='/app/authorize']")) {
    return [error.message, " ", besideThisPage("/app/login", "Sign in")];
  }
  return [error.message];
}

function problemOf(error) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", id: "problem", role: "alert" });
  problem.append(...wordProblem(error));
  return problem;
}

const announce = (error) => document.getElementById("notices").replaceChildren(problemOf(error));

// fieldOf finds what a refusal is about. Where fields share a name, its index tells which.
function fieldOf(form, error) {
  const field = form.querySelectorAll(`[name="${CSS.escape(error.field ?? "")}"]`)[error.index ?? 0];
  return field?.type === "hidden" ? undefined : field;
}

function showProblem(form, button, error, quietly) {
  for (const outdated of form.querySelectorAll("[data-result]")) outdated.replaceChildren();
  const field = fieldOf(form, error);
  const problem = problemOf(error);
  const holder = field?.closest(".field, [data-item]");
  const actions = button?.closest(".actions") ?? [...form.querySelectorAll(".actions")].at(-1);
  const reserved = form.querySelector("[data-problems]");
  if (holder || reserved) (holder ?? reserved).append(problem);
  else if (actions) actions.before(problem);
  else announce(error);
  const marked = holder || (field && field.type !== "submit");
  if (marked) {
    field.ariaInvalid = "true";
    field.setAttribute("aria-errormessage", problem.id);
    for (const folded of form.querySelectorAll("details:has([aria-invalid])")) folded.open = true;
  }
  if (quietly) return false;
  if (marked) field.focus();
  problem.scrollIntoView({ block: "center" });
  return false;
}

// A dialog's close event comes late, perhaps after the next question is asked. So the answer is taken from its form.
let answerQuestion;
on("submit", "#confirm form", (_, event) => answerQuestion(event.submitter.value === "yes"));
on("cancel", "#confirm", () => answerQuestion(false));

function confirmed(question, button) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  const yes = dialog.querySelector("[value=yes]");
  yes.textContent = button.textContent;
  yes.classList.toggle("danger", button.matches(".danger"));
  dialog.showModal();
  return new Promise((resolve) => (answerQuestion = resolve));
}

// A preview that is overtaken by a change is asked for again, so that it always shows what would be done.
const overtaken = new WeakSet();
on("change", "[data-submit]", ({ form }) => (form.ariaBusy ? overtaken.add(form) : form.checkValidity() && form.requestSubmit()));

// An editor is checked whenever a field is left, and warns before its changes are lost.
let checking;
function check(form) {
  if (!form.ariaBusy) checking = send(form, form.querySelector("[data-check]"), true);
}
on("change", "[data-checked] :is(input, select, textarea)", ({ form }) => check(form));
on("input", "form[data-guarded]", (form, event) => event.target.closest("[data-unguarded]") || form.setAttribute("data-edited", ""));
addEventListener("beforeunload", (event) => document.querySelector("[data-edited]") && event.preventDefault());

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

// A link to a record suggests those that the list's own search finds. Namesakes are told apart as "Acme #7".
on("input", "[data-among]", (field) => {
  stopSearching();
  if (/#\d+$/.test(field.value)) return;
  pause = setTimeout(async () => {
    searching = new AbortController();
    const query = field.value;
    const page = await fetchPage(document.body.dataset.base + field.dataset.among + "?" + new URLSearchParams({ query }), searching.signal);
    if (!page || !field.list) return; // its form may have gone meanwhile
    const links = [...page.querySelectorAll("main a.row")];
    field.list.replaceChildren(...links.map((link) => {
      const name = link.textContent;
      const hasNamesake = links.some((other) => other !== link && other.textContent.toLowerCase() === name.toLowerCase());
      const detail = link.closest("td").nextElementSibling?.textContent.trim();
      return new Option(detail === "—" ? "" : detail, hasNamesake ? `${name} #${link.getAttribute("href").split("/").at(-1)}` : name);
    }));
  }, 150);
});

// Small controls

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
on("click", "[data-close]", (button) => {
  const dialog = button.closest("dialog");
  dialog.close();
  forgetTyping(dialog);
});
on("cancel", "dialog", (dialog, event) => event.target === dialog && forgetTyping(dialog)); // a file field has this event too

// What was typed in a dialog that is closed unsent must not go out with its next use.
function forgetTyping(dialog) {
  for (const form of dialog.querySelectorAll("form")) {
    form.reset();
    clearProblem(form);
  }
  prepare(dialog);
}
on("click", "[data-back]", () => history.back());
on("click", "#notices > *", (notice) => notice.remove());

on("click", "[data-fill]", (button) => {
  const field = document.getElementById(button.dataset.fill);
  field.value = button.dataset.text ?? button.textContent;
  field.focus();
});

on("input", "[data-clears]", (field) => {
  for (const id of field.dataset.clears.split(" ")) {
    const outdated = document.getElementById(id);
    if ("value" in outdated) outdated.value = "";
    else outdated.replaceChildren();
  }
});

// A stored secret is shown as a mask, and whatever is typed or pasted replaces the whole of it.
const MASK = "**********";
on("beforeinput", "input, textarea", (field) => field.value === MASK && field.select());

on("click", "[data-add]", (button) => {
  const blank = document.getElementById(button.dataset.add);
  blank.before(blank.content.cloneNode(true));
  blank.previousElementSibling.querySelector("input:not([type=hidden])").focus();
});
on("click", "[data-remove]", (button) => {
  const { form } = button;
  const item = button.closest("[data-item]");
  form.dispatchEvent(new Event("input"));
  (item.closest(":has([data-add])") ?? form).querySelector("[data-add]")?.focus({ preventScroll: true });
  item.remove();
  if (form.querySelector("[data-check]")) check(form);
});

// A filter offers the tests and the control that suit its field. The hidden fields of the filters in force have the same names.
function suitTests(field) {
  const { operators = "", kind } = field.selectedOptions[0]?.dataset ?? {};
  const suited = operators.split(" ");
  const tests = field.form.querySelector("select[name=op]");
  for (const test of tests.options) test.hidden = test.disabled = !suited.includes(test.value);
  if (!suited.includes(tests.value)) tests.selectedIndex = [...tests.options].findIndex((test) => !test.hidden);

  const value = field.form.querySelector(".filter-value input");
  value.type = kind === "date" ? "date" : "text";
  value.setAttribute("list", kind === "boolean" ? "yes-or-no" : `values:${field.value}`);
  if (value.list?.dataset.of) value.dataset.among = value.list.dataset.of;
  else delete value.dataset.among;
}
on("change", "#filter select[name=field]", suitTests);

on("change", "[data-all]", (master) => {
  for (const row of master.closest("table").querySelectorAll("tbody tr:not([hidden])")) {
    const box = row.querySelector("[type=checkbox]"); // a row's later boxes are its settings
    if (box) box.checked = master.checked;
  }
});

on("input", "[data-narrow]", (search) => {
  const wanted = search.value.toLowerCase();
  for (const row of document.getElementById(search.dataset.narrow).children) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});

on("keydown", "[data-narrow]", (_, event) => event.key === "Enter" && event.preventDefault());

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
  if (!event.target.closest("a, button, input, label, select, summary") && getSelection().isCollapsed) row.querySelector("a.row").click();
});

// sender is the button that Ctrl+Enter presses. In a form with several jobs, data-sends names the one for each part.
function sender(field) {
  const part = field.closest("[data-sends]");
  if (part) return document.getElementById(part.dataset.sends);
  return field.form?.querySelector("button:not([type=button], [hidden], [formaction])");
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
    if (event.target.form) event.preventDefault();
    sender(event.target)?.click();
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
  const page = !document.hidden && (await fetchPage(location));
  if (page) {
    const fresh = watched.id ? page.getElementById(watched.id) : page.querySelector("[data-poll]");
    if (!fresh) return location.reload();
    renew(watched, fresh);
  }
  poll(Math.min(wait * 1.3, 3000));
}

function renew(element, fresh) {
  element.replaceWith(fresh);
  prepare(fresh);
}

function prepare(root) {
  root.querySelectorAll("#filter select[name=field]").forEach(suitTests);
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    if ("exact" in time.dataset) time.textContent = moment.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  prepare(document);
  document.querySelector(`[name=theme][value="${document.documentElement.dataset.theme}"]`)?.click();
  for (const tab of document.querySelectorAll(".tabs [aria-current]")) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 3;
  poll(400);
});
