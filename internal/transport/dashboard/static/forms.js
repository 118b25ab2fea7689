// Sends forms without leaving the page, so that a refusal loses no typing. It builds on app.js.
"use strict";

// Names are read as attributes because a form's fields hide its properties.
const option = (form, button, name) => button?.getAttribute("form" + name) ?? form.getAttribute(name);

on("submit", "form[method=post]", async (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  const question = button?.dataset.confirm;
  if (form.ariaBusy || (question && !(await confirmed(question, button)))) return;
  form.ariaBusy = "true";
  (button ?? form.querySelector("button:not([hidden])"))?.classList.add("busy");
  await checking; // its answer must not arrive after this one's
  const leaving = await send(form, button);
  if (!leaving) settle(form);
});

on("click", "[data-no-enter]", (_, event) => event.preventDefault());

function settle(form) {
  form.ariaBusy = null;
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
}
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach(settle));

const controlsOf = (form) => [...form.querySelectorAll(":is(input, select, textarea)[name]:not([type=hidden])")];

function labelOf(field) {
  const label = field.closest("label");
  const words = field.ariaLabel ?? (label?.querySelector("span")?.firstChild ?? label)?.textContent ?? "";
  return words.replace(/\s*\(?\$\)?\s*$/, "").trim();
}

// The server words its messages with the form's labels. Controls that share a name have none.
function labelsOf(form) {
  const labels = new Map();
  for (const field of controlsOf(form)) labels.set(field.name, labels.has(field.name) ? "" : labelOf(field));
  return new URLSearchParams([...labels]);
}

function isChanged(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  return field.matches("[type=checkbox], [type=radio]") ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// A chosen file follows the other fields in the body, so that the server can stream it.
function request(form, button) {
  const entries = [...new FormData(form, button)];
  const fields = new URLSearchParams(entries.filter(([, value]) => typeof value === "string"));
  fields.set("errand-labels", labelsOf(form));
  fields.set("errand-edited", controlsOf(form).filter(isChanged).map((field) => field.name).join(" "));
  const file = entries.map(([, value]) => value).find((value) => value.name);
  if (!file) return { method: "POST", body: fields, headers: SCRIPTED };
  fields.set("filename", file.name);
  const encoded = fields.toString();
  return { method: "POST", body: new Blob([encoded, file]), headers: { ...SCRIPTED, "Errand-Fields-Length": encoded.length } };
}

let lastSent = 0;

// send tells whether the browser is leaving the page. A quiet request yields to any later one.
async function send(form, button, quietly = false) {
  const turn = ++lastSent;
  const { text, next, error } = await ask(option(form, button, "action"), request(form, button));
  if (quietly && turn !== lastSent) return false;
  if (overtaken.delete(form) && !button?.matches(".primary")) return send(form, button);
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

on("input", "[aria-invalid]", ({ form }) => clearProblem(form));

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

// A preview that is overtaken by a change is asked for again, so that it always shows what would be done. A primary button is no preview.
const overtaken = new WeakSet();
on("change", "[data-submit]", ({ form }) => (form.ariaBusy ? overtaken.add(form) : form.checkValidity() && form.requestSubmit()));
on("input", "[data-clears]", (field) => {
  if (field.form.ariaBusy) overtaken.add(field.form);
  for (const id of field.dataset.clears.split(" ")) {
    const outdated = document.getElementById(id);
    if ("value" in outdated) outdated.value = "";
    else outdated.replaceChildren();
  }
});

// On Windows and Linux a key chooses at once in a closed menu. Where choosing acts, the key opens the menu instead.
on("keydown", "select[data-submit]", (menu, event) => {
  const chooses = /^(\S|Arrow.+|Page.+|Home|End)$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;
  if (!chooses || !menu.showPicker) return;
  event.preventDefault();
  menu.showPicker();
});

// An editor is checked whenever a field is left, and warns before its changes are lost.
let checking;
function check(form) {
  if (!form.ariaBusy) checking = send(form, form.querySelector("[data-check]"), true);
}
on("change", "[data-checked] :is(input, select, textarea)", ({ form }) => check(form));
on("input", "form[data-guarded]", (form, event) => event.target.closest("[data-unguarded]") || form.setAttribute("data-edited", ""));
addEventListener("beforeunload", (event) => document.querySelector("[data-edited]") && event.preventDefault());

// sender is the button that Ctrl+Enter presses. In a form with several jobs, data-sends names the one for each part.
function sender(field) {
  const part = field.closest("[data-sends]");
  if (part) return document.getElementById(part.dataset.sends);
  if (field.matches("[type=checkbox], [type=radio]")) return undefined; // a tick is no decision yet
  return field.form?.querySelector("button:not([type=button], [hidden], [formaction])");
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  if (event.target.form) event.preventDefault();
  sender(event.target)?.click();
});
