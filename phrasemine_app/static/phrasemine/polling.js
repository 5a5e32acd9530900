// Offers a link in place of the reload that ends a wait, once someone is filling in a form.

let edited = false;
document.addEventListener("input", () => (edited = true));

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { elt, xhr } = event.detail;
  const offer = elt.querySelector("[data-instead-of-reload]");
  const busy = edited || document.activeElement?.matches("input, textarea, select");
  if (offer && busy && xhr.getResponseHeader("HX-Refresh")) {
    event.preventDefault();
    elt.replaceWith(offer.content);
  }
});
