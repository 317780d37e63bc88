// Keep the parts marked data-live up to date, and say so when they are not. Every page also works without this.
const PAUSE_MS = 3000;
const MAX_PAUSE_MS = 30000;
const TIMEOUT_MS = 10000;
const REST = 30; // wait this many times as long as a refresh took, so that a large study costs the server little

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
  // Signed out, or a launch has added a condition.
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
    await pause(Math.min(Math.max(PAUSE_MS, REST * took), MAX_PAUSE_MS));
    if (document.hidden) continue;
    const start = performance.now();
    await refresh().catch(() => {
      trouble.textContent ||= `No connection to the server. These figures are from ${updated}. Trying again…`;
    });
    took = performance.now() - start;
  }
}

/** Resolves to why nothing was saved, if so. A file is saved only once all of it has arrived. */
async function save(form) {
  const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (reply.redirected) return "You have been signed out. Reload the page.";
  if (!reply.ok) return parse(await reply.text()).querySelector("#message")?.textContent ?? "The server failed.";
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: form.dataset.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

document.querySelector("#download")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const [button, status] = form.querySelectorAll("button, [role=status]");
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  status.classList.remove("alert");
  status.textContent = "Making the export…";
  const problem = await save(form).catch(() => "The connection was lost. Try again.");
  status.classList.toggle("alert", Boolean(problem));
  status.textContent = problem ? `Nothing was downloaded. ${problem}` : `Downloaded ${form.dataset.file}.`;
  button.ariaDisabled = "false";
});

for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

if (liveParts(document).length) stayLive();
