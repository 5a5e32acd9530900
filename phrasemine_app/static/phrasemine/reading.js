// A resource's page: players that seek, what other sites send on a click, and opening at the mark.

const sheet = document.querySelector(".phrasemine .pm-sheet");
const stage = sheet.querySelector(".pm-stage");
const recording = stage?.querySelector("video, audio");

// Replace a video's link with its player, or start that again at `second`.
function play(holder, second) {
  const url = new URL(holder.dataset.player);
  if (second !== undefined && url.hash) url.hash = `t=${second}s`;
  else if (second !== undefined) url.searchParams.set("start", second);
  const frame = Object.assign(document.createElement("iframe"), {
    title: holder.dataset.title,
    allow: "autoplay; encrypted-media; fullscreen; picture-in-picture",
    // YouTube refuses to play unless it is told the site. It is not told the page.
    referrerPolicy: "strict-origin",
    src: url,
  });
  holder.querySelector("a, iframe").replaceWith(frame);
  frame.focus({ preventScroll: true });
}

// If the picture will not load, its link stays and the next click follows it.
function showPicture(link) {
  const picture = Object.assign(new Image(), { alt: link.dataset.picture, referrerPolicy: "no-referrer" });
  delete link.dataset.picture;
  picture.onload = () => link.replaceWith(picture);
  picture.onerror = () => link.classList.add("pm-failed");
  picture.src = link.href.replace(/^http:/i, "https:");
}

const secondIn = (hash) => /^#t=(\d+)$/.exec(hash)?.[1];

sheet.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const second = secondIn(control.getAttribute("href"));
  if (control.matches("[data-player] > a")) play(control.parentElement);
  else if (control.matches("[data-picture]")) showPicture(control);
  else if (control.matches("[data-show-pictures]")) {
    sheet.querySelectorAll("[data-picture]").forEach(showPicture);
    control.parentElement.hidden = true;
  } else if (second && stage) {
    history.replaceState(history.state, "", `#t=${second}`);
    if (!recording) play(stage.querySelector("[data-player]"), second);
    else {
      recording.currentTime = second;
      recording.play().catch(() => {}); // the player itself shows why it cannot
    }
  } else return;
  event.preventDefault();
});
sheet.querySelector("[data-show-pictures]")?.removeAttribute("hidden");

// A link to a time sets the player there, and leaves it to the learner to start.
function cue() {
  const second = secondIn(location.hash);
  const video = stage?.querySelector("[data-player]");
  if (second && recording) recording.currentTime = second;
  else if (second && video) video.dataset.player = video.dataset.player.replace(/(start=|#t=)\d+/, `$1${second}`);
}
cue();
addEventListener("hashchange", cue);

const sayUnplayable = () => (stage.querySelector("[data-unplayable]").hidden = false);
if (recording?.error) sayUnplayable();
recording?.addEventListener("error", sayUnplayable);

const cues = [...sheet.querySelectorAll("section[data-place^='t=']")];
recording?.addEventListener("timeupdate", () => {
  const now = cues.findLast((each) => each.dataset.place.slice(2) <= recording.currentTime);
  for (const each of cues) each.classList.toggle("pm-now", each === now);
});

// Only what does scroll sideways needs to be a stop for the keyboard.
const scrollers = new ResizeObserver((entries) => {
  const overflows = entries.map(({ target }) => target.scrollWidth > target.clientWidth);
  entries.forEach(({ target }, index) => (target.tabIndex = overflows[index] ? 0 : -1));
});
sheet.querySelectorAll(".pm-scroll, .pm-prose pre").forEach((each) => scrollers.observe(each));

// Open at the mark, unless the address names another place or the browser restores one.
const mark = document.getElementById("marked");
const target = location.hash && document.getElementById(location.hash.slice(1));
const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (mark && isNewVisit && (!location.hash || target?.contains?.(mark))) {
  const show = () => mark.scrollIntoView({ block: "center" });
  show();
  // The browser goes to the address's fragment once more when the page has loaded.
  if (location.hash) addEventListener("load", () => requestAnimationFrame(show));
}
