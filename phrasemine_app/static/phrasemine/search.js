// The search box: the arrow keys move through its suggestions, and Escape closes them.

const form = document.querySelector(".phrasemine .pm-search");
const box = form.querySelector("input");
const list = form.querySelector(".pm-suggestions");

form.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [box, ...list.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && stops.length > 1) {
    list.hidden = false;
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    event.preventDefault();
  } else if (event.key === "Escape" && stops.length > 1 && !list.hidden) {
    // The browser would empty the box, which is left to a second press.
    box.focus();
    list.hidden = true;
    event.preventDefault();
  } else if (list.contains(event.target) && (event.key.length === 1 || event.key === "Backspace")) {
    box.focus(); // typing goes on in the box
  }
});
box.addEventListener("input", () => (list.hidden = false));

// A suggestion that has the focus is not replaced by a late answer.
list.addEventListener("htmx:beforeSwap", (event) => {
  if (list.contains(document.activeElement)) event.preventDefault();
});
