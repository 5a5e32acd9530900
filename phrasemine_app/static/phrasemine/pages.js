// Marks phrases on drawn pages, and asks again for a page that the server was too busy to draw.

const RETRY_MS = 2000;
const MOST_TRIES = 60;

const viewer = document.querySelector(".pm-leaves");
const leaves = [...viewer.querySelectorAll(".pm-leaf")];
const marking = new Map();

/** Fetch a URL, waiting while the server is busy or out of reach. Gives null if it refuses. */
async function patiently(url) {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const response = await fetch(url, { redirect: "manual" }).catch(() => null);
    if (response && response.status !== 429 && response.status < 502) return response.ok ? response : null;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return null;
}

async function retry(picture) {
  const first = !picture.dataset.retried;
  picture.dataset.retried = "yes";
  // Until it comes, the browser would show its icon of a broken picture.
  picture.parentElement.dataset.waiting = viewer.dataset.waiting;
  const response = first && (await patiently(picture.src));
  if (response) {
    await response.blob();
    picture.src = `${picture.src}?again`;
  } else {
    const notice = viewer.querySelector("template").content.cloneNode(true);
    notice.querySelector("a").hash = picture.closest(".pm-leaf").id;
    picture.parentElement.replaceWith(notice);
  }
}

/** Mark a page once. Gives its marks, and the first line of the passage that was searched for, if any. */
function mark(leaf) {
  if (!marking.has(leaf)) marking.set(leaf, fetchMarks(leaf));
  return marking.get(leaf);
}

async function fetchMarks(leaf) {
  const picture = leaf?.querySelector("img");
  const response = picture && (await patiently(new URL(`marks/${location.search}`, picture.src)));
  const { marks, near } = response ? await response.json() : { marks: [], near: [] };
  const draw = (className) => ([left, top, right, bottom]) => {
    const box = Object.assign(document.createElement("span"), { className });
    const shares = { left, top, width: right - left, height: bottom - top };
    for (const [side, share] of Object.entries(shares)) box.style[side] = `${share}%`;
    picture.after(box);
    return box;
  };
  return { all: marks.map(draw("")), searched: near.map(draw("pm-passage"))[0] };
}

/** Bring the passage into view. Its paragraph may have run on to the next page. */
async function reveal() {
  const leaf = document.getElementById(location.hash.slice(1))?.closest(".pm-leaf");
  if (!leaf) return;
  let moved = false;
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(type, () => (moved = true), { once: true, passive: true });
  }
  const here = await mark(leaf);
  const next = here.searched ? null : await mark(leaves[leaves.indexOf(leaf) + 1]);
  const box = here.searched ?? next.searched ?? here.all[0] ?? next.all[0];
  if (!moved) box?.scrollIntoView({ block: "center" });
}

const wantsMarks = "marks" in viewer.dataset;
for (const picture of viewer.querySelectorAll("img")) {
  const loaded = () => {
    delete picture.parentElement.dataset.waiting;
    if (wantsMarks) mark(picture.closest(".pm-leaf"));
  };
  picture.addEventListener("load", loaded);
  picture.addEventListener("error", () => retry(picture));
  if (picture.complete && picture.naturalWidth) loaded();
  else if (picture.complete && picture.currentSrc) retry(picture);
}
// After a reload or on going back, the browser restores the place that the reader had come to.
if (wantsMarks && performance.getEntriesByType("navigation")[0]?.type === "navigate") reveal();
