// Pages are rendered by the server. This script, forms.js and lists.js give meaning to a few data-* attributes.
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

// Asking the server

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

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.key !== "/" || event.target.matches("input, textarea, select")) return;
  const field = document.querySelector("main [type=search], main [data-main-field]");
  if (field) event.preventDefault();
  field?.focus();
});

// Work in progress

// An element is refreshed for as long as it has data-poll. If the server leaves it out, the whole page has changed.
async function poll(wait) {
  const watched = document.querySelector("[data-poll]");
  if (!watched) return;
  await new Promise((resolve) => setTimeout(resolve, wait));
  const page = !document.hidden && (await fetchPage(location));
  const isInUse = watched.matches(":active, :has(details[open], form[aria-busy])");
  if (page) {
    const fresh = watched.id ? page.getElementById(watched.id) : page.querySelector("[data-poll]");
    if (!fresh) return location.reload();
    if (!isInUse) renew(watched, fresh);
  }
  poll(Math.min(wait * 1.3, 3000));
}

// The server leaves a gap, marked data-unchanged, for a part that is costly to make again.
function renew(element, fresh) {
  for (const gap of fresh.querySelectorAll("[data-unchanged]")) gap.replaceWith(document.getElementById(gap.id) ?? "");
  element.replaceWith(fresh);
  prepare(fresh);
}

// prepare readies a part of the page that is new, and lets the other scripts do so too.
function prepare(root) {
  root.dispatchEvent(new Event("prepare"));
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    if ("exact" in time.dataset) time.textContent = moment.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  prepare(document.body);
  document.querySelector(`[name=theme][value="${document.documentElement.dataset.theme}"]`)?.click();
  poll(400);
});
