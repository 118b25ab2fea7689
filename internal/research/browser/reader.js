// Scrolls a page and remembers the rows that leave it. A virtual list keeps only
// the rows in view, so finish() puts back the ones that it dropped.

var lists = new Map(); // a container's selector => its rows by content, in the order seen
var changedAt = performance.now();
var changed = true;
var turning = false; // a "next" button is replacing the rows

new MutationObserver((records) => {
  changed = true;
  // A clock rewrites its text for ever; a page that is still being built adds elements.
  if (records.some((r) => [...r.addedNodes].some((n) => n instanceof Element))) changedAt = performance.now();
}).observe(document, { childList: true, subtree: true, characterData: true });

// frames waits for scroll handlers and observers to run and draw.
function frames() {
  return new Promise((done) => {
    requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)));
    setTimeout(done, 500);
  });
}

function selectorOf(element) {
  const parent = element.parentElement;
  return parent ? `${selectorOf(parent)}>:nth-child(${[...parent.children].indexOf(element) + 1})` : ":root";
}

function isList(element) {
  if (element.childElementCount < 3 || element.closest("nav, header, footer, select")) return false;
  const middle = element.children[element.childElementCount >> 1];
  return middle.tagName === middle.previousElementSibling.tagName && middle.offsetHeight > 0 && element.offsetWidth >= 200;
}

// scroller is the wide element with the farthest to scroll, which is often not the window.
function scroller() {
  let best = document.scrollingElement ?? document.documentElement;
  const range = (e) => e.scrollHeight - e.clientHeight;
  for (const selector of lists.keys()) {
    for (let e = document.querySelector(selector); e && e !== document.documentElement; e = e.parentElement) {
      const wide = e.clientWidth > innerWidth / 4 && e.clientHeight >= 100;
      if (wide && range(e) > range(best) && /auto|scroll/.test(getComputedStyle(e).overflowY)) best = e;
    }
  }
  return best;
}

function keyOf(row) {
  const text = row.textContent.trim();
  return text && text + (row.querySelector("a[href]")?.href ?? "");
}

function remember() {
  if (!changed || !document.body) return;
  changed = false;
  for (const element of [document.body, ...document.body.querySelectorAll(":has(> :nth-child(3))")]) {
    if (!isList(element)) continue;
    const selector = selectorOf(element);
    if (!lists.has(selector)) lists.set(selector, new Map());
  }
  const view = scroller();
  const origin = view === document.scrollingElement ? 0 : view.getBoundingClientRect().top;
  for (const [selector, rows] of lists) {
    const present = new Set();
    const taken = new Set(); // the heights at which rows stand now
    const boxes = [...(document.querySelector(selector)?.children ?? [])].map((row) => [row, row.getBoundingClientRect()]);
    // Recycled rows stand in the document in any order.
    for (const [row, box] of boxes.sort(([, a], [, b]) => a.top - b.top)) {
      const key = keyOf(row);
      if (!key) continue;
      present.add(key);
      if (!rows.has(key)) rows.set(key, { html: row.outerHTML });
      const top = Math.round(box.top - origin + view.scrollTop);
      Object.assign(rows.get(key), { top, seenFrom: view.scrollTop, gone: false });
      taken.add(top);
    }
    for (const [key, row] of rows) {
      if (present.has(key) || row.gone) continue;
      // Any row that did not scroll away was a placeholder, or has been rewritten.
      const rewritten = row.seenFrom === view.scrollTop && taken.has(row.top);
      if (turning || (row.top < view.scrollTop + view.clientHeight / 2 && view.scrollTop > 0 && !rewritten)) row.gone = true;
      else rows.delete(key);
    }
  }
}

async function report(acted) {
  await frames();
  remember();
  return {
    acted,
    still: Math.round(performance.now() - changedAt),
    items: [...lists.values()].reduce((sum, rows) => sum + rows.size, 0),
    loading: document.readyState === "loading",
  };
}

function look() {
  return report(false);
}

// awaitsRows reports whether the view shows room that a virtual list has yet to draw in.
function awaitsRows(view) {
  const bottom = Math.min(view === document.scrollingElement ? Infinity : view.getBoundingClientRect().bottom, innerHeight);
  return [...lists.keys()].some((selector) => {
    const list = document.querySelector(selector);
    if (!list?.lastElementChild || list.getBoundingClientRect().bottom < 0) return false;
    const drawn = [...list.children].reduce((lowest, row) => Math.max(lowest, row.getBoundingClientRect().bottom), -Infinity);
    const end = Math.max(list.getBoundingClientRect().bottom, list.parentElement.childElementCount === 1 ? list.parentElement.getBoundingClientRect().bottom : 0);
    return drawn < bottom - 20 && end > drawn + 200;
  });
}

async function scroll() {
  remember();
  turning = false;
  const view = scroller();
  const from = view.scrollTop;
  view.scrollBy({ top: Math.min(view.clientHeight, innerHeight) * 0.9, behavior: "instant" });
  const moved = view.scrollTop > from;
  // A list too short to scroll in this tall window still waits to hear of scrolling.
  if (!moved) (view === document.scrollingElement ? document : view).dispatchEvent(new Event("scroll", { bubbles: true }));
  // Some lists draw only once the scrolling has paused.
  for (let wait = 0; moved && wait < 20 && !changed && awaitsRows(view); wait++) await frames();
  return report(moved);
}

var saysMore = new RegExp(
  "^((load|show|see|view) (\\d+ )?more( \\w+)?|more results|mehr (laden|anzeigen)|weitere \\w+ (laden|anzeigen)|(voir|charger|afficher) plus|" +
    "(ver|cargar|mostrar) más|(ver|carregar|mostrar) mais|(carica|mostra) altr[io]|meer (laden|tonen)|toon meer|visa fler|pokaż więcej|" +
    "(показать|загрузить) (еще|ещё)|もっと見る|さらに表示|加载更多|載入更多|더보기)", "i");
var saysNext = /^(go to )?(next( page)?|nächste( seite)?|(page )?suivante?|siguiente|próxima|successiva|volgende|далее|次へ|下一页|下一頁|다음)\W*$/i;

// press clicks the last button that asks for more. It leaves links to the crawler, and submits no form.
function press() {
  remember();
  const buttons = [...document.querySelectorAll("button, [role=button], a")].reverse().filter((e) => {
    const leaves = e.matches("a[href]:not([href^='#'], [href^='javascript:'], [href=''])") || /PostBack|submit/.test(e.getAttribute("href"));
    const off = e.disabled || e.closest("[aria-disabled=true], .disabled, [class*=carousel], [class*=slide], [class*=swiper]");
    return !leaves && !off && !(e.form && e.type === "submit") && e.checkVisibility();
  });
  const saying = (pattern) => buttons.find((e) => [e.textContent, e.ariaLabel ?? ""].some((text) => pattern.test(text.trim())));
  const more = saying(saysMore);
  const button = more ?? saying(saysNext);
  turning = !more;
  button?.click();
  return report(Boolean(button));
}

// inert copies a node into a document that runs nothing, with shadow trees in place of their hosts' children.
function inert(node, into) {
  const copy = into.importNode(node, false);
  const assigned = node.assignedNodes?.() ?? [];
  for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) copy.appendChild(inert(child, into));
  return copy;
}

function finish(maxLength) {
  remember();
  const lost = (rows) => [...rows.values()].filter((row) => row.gone).length;
  const [selector, rows] = [...lists].sort(([, a], [, b]) => lost(b) - lost(a))[0] ?? [];
  const list = rows && lost(rows) > 0 && document.querySelector(selector);
  if (list) list.dataset.errandList = "";

  const root = inert(document.documentElement, document.implementation.createHTMLDocument());
  if (list) {
    const copy = root.querySelector("[data-errand-list]");
    delete copy.dataset.errandList;
    copy.innerHTML = [...rows.values()].map((row) => row.html).join("");
  }
  const html = "<!DOCTYPE html>" + root.outerHTML.toWellFormed();
  return { URL: location.href, HTML: html.length > maxLength ? "" : html };
}
