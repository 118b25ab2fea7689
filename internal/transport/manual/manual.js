// Adds a copy button to each example, and the key / for the search.
"use strict";

for (const code of document.querySelectorAll("main pre > code")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(code);
    // Without https there is no clipboard API, and the text stays selected for the keyboard.
    if (!(await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false))) return;
    getSelection().removeAllRanges();
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  code.before(button);
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  document.querySelector("[type=search]").focus();
});
