// Says which button could not be saved, until that button is pressed again.

const notice = document.getElementById("pm-unsaved");
const failures = new Map();

function show(form, message) {
  if (form.parentElement !== notice.parentElement) return;
  const label = form.querySelector("button").textContent.trim();
  if (message) failures.set(form.id, message.replace("{}", label));
  else failures.delete(form.id);
  notice.textContent = [...failures.values()].join(" ");
}

const messages = {
  "htmx:beforeRequest": "",
  "htmx:sendError": notice.dataset.lost,
  "htmx:responseError": notice.dataset.refused,
};
for (const [name, message] of Object.entries(messages)) {
  document.addEventListener(name, ({ target }) => show(target, message));
}
