// The upload page: sends what is dropped or chosen, one upload at a time, and shows its progress.
// A folder goes as one tar archive, so that the server sees it whole: it may be a course export.

const form = document.getElementById("pm-drop");
const sending = document.getElementById("pm-sending");
const rowTemplate = document.getElementById("pm-sending-row");
const BLOCK = 512;
const encoder = new TextEncoder();
let line = Promise.resolve();

function tarEntry(name, type, content) {
  const header = new Uint8Array(BLOCK);
  const put = (at, text) => header.set(encoder.encode(text), at);
  put(0, name);
  put(124, content.size.toString(8).padStart(11, "0"));
  put(148, " ".repeat(8));
  put(156, type);
  put(257, "ustar  ");
  put(148, header.reduce((sum, byte) => sum + byte).toString(8).padStart(6, "0") + "\0");
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}

// A blob only refers to its files, so a large folder is never held in memory.
function tar(files) {
  const entries = files.flatMap(([path, file]) => [
    ...tarEntry("././@LongLink", "L", new Blob([path, "\0"])),
    ...tarEntry("file", "0", file),
  ]);
  return new Blob([...entries, new Uint8Array(2 * BLOCK)]);
}

async function filesIn(folder, prefix = "") {
  const reader = folder.createReader();
  const found = [];
  // A reader gives a hundred entries at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const entry of some.filter(({ name }) => !name.startsWith("."))) {
      const path = prefix + entry.name;
      if (entry.isDirectory) found.push(await filesIn(entry, `${path}/`));
      else found.push([[path, await new Promise((...ends) => entry.file(...ends))]]);
    }
  }
  return found.flat();
}

function post(body, bar) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    request.onloadend = () => resolve(request.status);
    request.send(body);
  });
}

// Signing in again, perhaps in another tab, makes the page's CSRF token stale.
async function renewToken() {
  const page = new DOMParser().parseFromString(await (await fetch(form.action)).text(), "text/html");
  const fresh = page.querySelector("#pm-drop [name=csrfmiddlewaretoken]");
  for (const field of fresh ? document.getElementsByName(fresh.name) : []) field.value = fresh.value;
}

// Resolves to the reason for a failure, or to nothing.
async function send({ name, file, list }, ticked, bar) {
  const files = await list?.();
  if (files?.length === 0) return form.dataset.empty;
  const content = file ?? tar(files);
  const { archives, limit, fileLimit } = form.dataset;
  const isPackage = files || archives.split(" ").some((end) => name.toLowerCase().endsWith(end));
  if (content.size > Number(isPackage ? limit : fileLimit)) return form.dataset.tooLarge;
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("files", content, name);
  if (files) body.set("folder", name);
  for (const option of ticked) body.set(option, "on");
  const status = await post(body, bar);
  if (status === 204) return "";
  return { 0: form.dataset.lost, 413: form.dataset.tooLarge, 503: form.dataset.unavailable }[status] ?? form.dataset.refused;
}

// An upload has a `name`, and either a `file` or a function that can `list` a folder's files.
function queue(upload, ticked = [...form.querySelectorAll(":checked")].map(({ name }) => name)) {
  const row = rowTemplate.content.firstElementChild.cloneNode(true);
  const [bar, retry] = ["progress", "[data-retry]"].map((part) => row.querySelector(part));
  row.querySelector("[data-name]").textContent = upload.name;
  const isFirst = !sending.querySelector("progress");
  sending.append(row);
  line = line.then(async () => {
    if (isFirst) await renewToken().catch(() => {});
    const reason = await send(upload, ticked, bar).catch(() => form.dataset.lost);
    if (!reason) {
      row.remove();
      document.body.dispatchEvent(new Event("sent"));
      return;
    }
    bar.remove();
    row.querySelector("[role=alert]").textContent = reason;
    retry.hidden = false;
    retry.firstElementChild.onclick = () => {
      row.remove();
      queue(upload, ticked);
    };
  });
}

// Browsers list files in no set order, and the order of arrival becomes the reading order.
function queueAll(uploads) {
  uploads.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const upload of uploads) queue(upload);
}

for (const part of form.querySelectorAll("[data-scripted]")) part.hidden = false;
for (const part of form.querySelectorAll("[data-plain]")) part.hidden = true;
for (const button of form.querySelectorAll("[data-opens]")) {
  button.onclick = () => document.getElementById(button.dataset.opens).click();
}

document.getElementById("pm-files").addEventListener("change", ({ target }) => {
  queueAll([...target.files].map((file) => ({ name: file.name, file })));
  target.value = "";
});

document.getElementById("pm-folder").addEventListener("change", ({ target }) => {
  const [name] = target.files[0]?.webkitRelativePath.split("/") ?? [];
  const files = [...target.files]
    .map((file) => [file.webkitRelativePath.slice(name.length + 1), file])
    .filter(([path]) => !/(^|\/)\./.test(path));
  if (name) queue({ name, list: () => files });
  target.value = "";
});

// The whole page takes a drop, since a near miss would make the browser open the file instead.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("pm-over");
});
document.addEventListener("dragleave", ({ relatedTarget }) => {
  if (!relatedTarget) form.classList.remove("pm-over");
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("pm-over");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  queueAll(
    items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) return { name: entry.name, list: () => filesIn(entry) };
      return { name: file.name, file };
    }),
  );
});

addEventListener("beforeunload", (event) => {
  if (sending.querySelector("progress")) event.preventDefault();
});
