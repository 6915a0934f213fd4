// Keeps a platform page up to date, and says so when it cannot.

const SILENCE_MS = 15_000;
const RECONNECT_MS = 5000;
/** Time alone changes a page: "5 minutes ago" grows, and work that is due becomes a backlog. */
const STALE_MS = 60_000;

const pill = /** @type {HTMLElement} */ (document.getElementById("feed"));
const warning = /** @type {HTMLElement} */ (document.getElementById("silence"));
const region = /** @type {HTMLElement} */ (document.getElementById("live"));

/** @type {EventSource | undefined} */
let feed;
let silence = 0;
let retry = 0;
let latest = 0;
let drawnAt = Date.now();
let shown = region.innerHTML;

/** @param {boolean} live */
function show(live) {
  pill.textContent = live ? "Live" : "Silent";
  pill.className = live ? "pill good" : "pill warn";
  warning.hidden = live;
}

function expectWord() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    show(false);
    // A connection can die without closing.
    connect();
  }, SILENCE_MS);
}

/** The server draws the page, so there is one renderer, and no text is ever made into markup here. */
async function redraw() {
  const turn = ++latest;
  drawnAt = Date.now();
  try {
    const page = await (await fetch(location.pathname)).text();
    const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("live");
    if (!fresh || turn !== latest || fresh.innerHTML === shown) return;
    shown = fresh.innerHTML;
    // The table of moves never changes, and may be open or have the focus.
    for (const [index, part] of [...fresh.children].entries()) {
      if (part.id !== "moves") region.children[index]?.replaceWith(part);
    }
  } catch {
    // The hub is away, which the silence of the feed will show.
  }
}

function connect() {
  feed?.close();
  clearTimeout(retry);
  clearTimeout(silence);
  // A browser allows a site only six connections, which hidden tabs should not use up.
  if (document.hidden) return;
  const source = new EventSource("/events");
  feed = source;
  expectWord();
  source.addEventListener("open", redraw);
  source.addEventListener("changed", redraw);
  source.addEventListener("ping", () => {
    show(true);
    expectWord();
    if (Date.now() - drawnAt >= STALE_MS) redraw();
  });
  source.addEventListener("error", () => {
    // A browser tries again by itself after a lost connection, but not after a refusal.
    if (source.readyState === EventSource.CLOSED && !warning.hidden) {
      retry = setTimeout(connect, RECONNECT_MS);
    }
  });
}

document.addEventListener("visibilitychange", connect);
connect();
