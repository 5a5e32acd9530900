// Sends the topic editor's forms in the background, and patches the page to match each answer.

const POLL_MS = 1000;
const byId = (id) => document.getElementById(id);
const editor = byId("pm-editor");
const outcome = byId("pm-outcome");
const isTyped = (field) => field.matches("input, textarea") && field.value !== field.defaultValue;
const encoded = (form, button) => new URLSearchParams(new FormData(form, button));

// Requests go one at a time, and each reads its form only when its turn comes.
let queue = Promise.resolve();
let poll;

function enqueue(task) {
  queue = queue.then(task).catch(() => {
    const line = Object.assign(document.createElement("p"), { className: "pm-error" });
    line.textContent = outcome.dataset.failed;
    byId("pm-said").replaceChildren(line);
    byId("pm-undo")?.remove();
  });
}

// Nodes are kept wherever they can be, and with them the focus and whatever is being typed.
function patch(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  const untouched = node.matches("[data-saves]") && !isTyped(node);
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const key = (child) => child.id || child.nodeName;
  const spare = Map.groupBy(node.childNodes, key);
  const children = [...wanted.childNodes].map((child) => {
    const kept = spare.get(key(child))?.shift();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
  if (untouched && isTyped(node)) node.value = node.defaultValue;
}

// The ids of the places for the focus to go, in turn, if its own element goes.
function refuges(focused) {
  const names = [...editor.querySelectorAll(".pm-name")];
  const own = focused.closest("#pm-tree li")?.querySelector(".pm-name");
  const rows = names.slice(0, names.indexOf(own) + 1).reverse();
  const drawer = focused.closest(".pm-drawer") ? [`more-${editor.dataset.opened}`] : [];
  const side = focused.closest("#pm-side, #pm-outcome") ? "pm-recent-heading" : "pm-heading";
  return [focused.id, ...drawer, ...rows.map((name) => name.id), side];
}

async function load(url, { body, holdStill = true } = {}) {
  const response = await fetch(url, { method: body ? "POST" : "GET", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById("pm-editor");
  if (!fresh) throw new Error(`The editor was answered with status ${response.status}.`);

  const focused = document.activeElement;
  const had = editor.contains(focused) || outcome.contains(focused);
  const ids = refuges(focused);
  const { top } = focused.getBoundingClientRect();
  const inView = editor.contains(focused) && top >= 0 && top < innerHeight;
  const followsTopic = body && fresh.dataset.opened && fresh.dataset.opened !== editor.dataset.opened;
  patch(editor, fresh);
  outcome.action = page.getElementById("pm-outcome").getAttribute("action");
  if (body) {
    byId("pm-said").replaceChildren(); // so that the same words are announced again
    patch(outcome, page.getElementById("pm-outcome"));
  }
  filter();
  history.replaceState(null, "", response.url);

  if (followsTopic) {
    byId(`more-${editor.dataset.opened}`).focus();
    byId(`tools-${editor.dataset.opened}`).scrollIntoView({ block: "nearest" });
  } else if (had) {
    const target = focused.isConnected ? focused : ids.map(byId).find(Boolean);
    target.focus({ preventScroll: true });
    if (inView && holdStill && target.id === focused.id) {
      scrollBy(0, target.getBoundingClientRect().top - top);
    } else if (inView) target.scrollIntoView({ block: "nearest" });
  }
  watch();
}

// A worker finishes some changes, such as the labels of new topics.
function watch() {
  clearTimeout(poll);
  const { progress } = editor.dataset;
  if (!progress) return;
  poll = setTimeout(async () => {
    const status = await fetch(progress).then((response) => response.status, () => 204);
    if (status === 204) watch();
    else enqueue(() => load(location.href));
  }, POLL_MS);
}

// A `pressed` button is sent even if another topic's tools, with the same ids, have come since.
function press(id, pressed) {
  enqueue(async () => {
    const button = pressed ?? byId(id);
    if (button?.type !== "submit" || !button.form) return;
    const { form } = button;
    const url = new URL(form.action);
    const sent = String(encoded(form));
    if (form.method === "get") {
      url.search = sent;
      return load(url);
    }
    const field = form.querySelector(`[data-saves="${id}"]`);
    if (field && !isTyped(field)) return;
    const values = () => String([...encoded(form)].filter(([name]) => !name.startsWith("csrf")));
    const before = values();
    await load(url, { body: encoded(form, button), holdStill: !button.matches(".pm-nudge") });
    const saved = !byId("pm-said").querySelector(".pm-error") && !button.matches(".pm-nudge");
    // Ticks go with the resources that have moved, so only typing can make the form newer.
    if (saved && (!field || values() === before)) form.reset();
  });
}

function filter() {
  const words = byId("pm-filter").value.toLowerCase().split(/\s+/);
  const items = [...editor.querySelectorAll("#pm-tree li")];
  const shown = new Set();
  for (const item of items) {
    const name = item.querySelector(".pm-name");
    const title = name.defaultValue.toLowerCase();
    if (name === document.activeElement || words.every((word) => title.includes(word))) {
      for (let each = item; each; each = each.parentElement.closest("#pm-tree li")) shown.add(each);
    }
  }
  for (const item of items) item.hidden = !shown.has(item);
  const notice = byId("pm-no-match");
  notice.textContent = items.length && !shown.size ? notice.dataset.text : "";
}

function onKey(event) {
  const { key, target, altKey } = event;
  if (event.isComposing) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  const address = target.closest(".pm-node")?.elements.topic.value;
  const drawer = target.closest(".pm-drawer");
  if (key === "z" && (event.ctrlKey || event.metaKey) && !isTyped(target)) {
    press("pm-undo");
  } else if (step && address && altKey) {
    press(`${step < 0 ? "up" : "down"}-${address}`);
  } else if (step && (address || target.id === "pm-filter")) {
    const column = address ? target.id.split("-")[0] : "name";
    const stops = [...editor.querySelectorAll(`.pm-node [id^="${column}-"]`)];
    const shown = stops.filter((stop) => !stop.closest("[hidden]"));
    const next = shown[shown.indexOf(target) + step] ?? (step < 0 ? byId("pm-filter") : null);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
    next?.select?.();
  } else if (key === "Enter" && altKey && address) {
    byId(`more-${address}`).focus();
    byId(`more-${address}`).click();
  } else if (key === "Escape" && target.matches("[data-saves]") && isTyped(target)) {
    target.value = target.defaultValue;
  } else if (key === "Escape" && (drawer || address === editor.dataset.opened)) {
    byId(`name-${editor.dataset.opened}`).focus();
    byId(`more-${editor.dataset.opened}`).click();
  } else return;
  event.preventDefault();
}

for (const area of [editor, outcome]) {
  area.addEventListener("keydown", onKey);
  area.addEventListener("submit", (event) => {
    event.preventDefault();
    press(event.submitter.id, event.submitter);
  });
  area.addEventListener("click", (event) => {
    const link = event.target.closest(".pm-more");
    // By the second click of a double click, another button may be under the pointer.
    if (event.detail > 1 && event.target.closest("button, .pm-more")) event.preventDefault();
    else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      const { href } = link;
      enqueue(() => load(href));
    }
  });
}
editor.addEventListener("change", ({ target }) => {
  const { saves } = target.dataset;
  if (saves && target.validity.valid) press(saves, target.form.elements[saves]);
});
byId("pm-filter").addEventListener("input", filter);
watch();
