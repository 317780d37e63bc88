// Keep the parts marked data-live up to date, and say so when they are not. Every page also works without this.
const PAUSE_MS = 3000;
const JOB_PAUSE_MS = 700;
const DOUBLE_CLICK_MS = 700;
const MAX_PAUSE_MS = 30000;
const TIMEOUT_MS = 10000;
const REST = 30; // wait this many times as long as a refresh took, so that a large study costs the server little
const JOB_REST = 5;

const trouble = document.querySelector("#trouble");
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
const liveIds = (page) => liveParts(page).map((part) => part.id).join();
let updated;

function markUpdated() {
  updated = new Date().toLocaleTimeString();
  trouble.textContent = "";
  document.querySelector("#updated")?.replaceChildren(`Updated ${updated}`);
}

function replace(part, fresh) {
  if (part.innerHTML === fresh.innerHTML) return;
  const controls = () => [...part.querySelectorAll("a, button")];
  const focused = controls().indexOf(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!reply.ok) throw new Error(reply.statusText);
  const page = parse(await reply.text());
  // Signed out, a job has ended, or a launch has added a condition.
  if (reply.redirected || liveIds(page) !== liveIds(document)) return location.reload();
  for (const part of liveParts(document)) replace(part, page.getElementById(part.id));
  markUpdated();
}

function pause(ms) {
  return new Promise((resume) => {
    setTimeout(resume, ms);
    document.onvisibilitychange = resume;
  });
}

async function stayLive() {
  markUpdated();
  for (let took = 0; ; ) {
    const isWorking = document.querySelector(".job.running");
    const wanted = isWorking ? Math.max(JOB_PAUSE_MS, JOB_REST * took) : Math.max(PAUSE_MS, REST * took);
    await pause(Math.min(wanted, MAX_PAUSE_MS));
    if (document.hidden) continue;
    const start = performance.now();
    await refresh().catch(() => {
      trouble.textContent ||= `No connection to the server. These figures are from ${updated}. Trying again…`;
    });
    took = performance.now() - start;
  }
}

for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const button of history.length > 1 ? document.querySelectorAll("[data-back]") : []) {
  button.hidden = false;
  button.addEventListener("click", () => history.back());
}

// The server does a repeated request once. Dropping a double click's second half lets the first one's answer be seen.
let submitted = { form: null, at: 0 };
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (submitted.form === event.target && event.timeStamp - submitted.at < DOUBLE_CLICK_MS) event.preventDefault();
  else submitted = { form: event.target, at: event.timeStamp };
});

// On a phone the tabs scroll sideways.
const tab = document.querySelector(".tabs [aria-current]");
function centreTab() {
  tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.clientWidth) / 2;
}
if (tab) new ResizeObserver(centreTab).observe(tab.parentElement);

if (liveParts(document).length) stayLive();
