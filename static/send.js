// Reach the server, however long it takes. Repeats are safe, because the server keeps only the first.
const TIMEOUT_MS = 15000;
const SLOW_MS = 4000;
const MAX_PAUSE_MS = 5000;

const isRefusal = (reply) => !reply.ok && reply.status < 500 && ![408, 429].includes(reply.status);

/** Repeat `attempt` until it does not throw. `notice` shows its `data-text` while there is trouble. */
async function persist(attempt, notice) {
  const warn = () => (notice.textContent ||= notice.dataset.text);
  const slow = setTimeout(warn, SLOW_MS);
  try {
    for (let pause = 400; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
      try {
        return await attempt();
      } catch {
        warn(); // no connection, no reply in time, or half a reply
      }
      await new Promise((resume) => setTimeout(resume, pause * (0.5 + Math.random() / 2)));
    }
  } finally {
    clearTimeout(slow);
    notice.textContent = "";
  }
}

/** Post JSON. Resolves to the reply, or to null if the server refused. */
export function send(address, content, notice) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  return persist(async () => {
    const reply = await fetch(address, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (isRefusal(reply)) return null;
    if (!reply.ok) throw new Error(reply.statusText);
    return reply.json();
  }, notice);
}

/** Resolves once the server and its database answer. */
export function reachServer(notice) {
  return persist(async () => {
    const reply = await fetch(new URL("../health", import.meta.url), { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!reply.ok && !isRefusal(reply)) throw new Error(reply.statusText);
  }, notice);
}

/** A participant's address always shows the step that is due. */
export async function goOnward(notice) {
  await reachServer(notice);
  location.reload();
}

/** Resolves to an image that is ready to paint, or to null if the server refused. */
export function loadImage(address, notice) {
  return persist(async () => {
    const image = Object.assign(new Image(), { src: address });
    try {
      await image.decode();
      return image;
    } catch (error) {
      if (isRefusal(await fetch(address, { method: "HEAD", signal: AbortSignal.timeout(TIMEOUT_MS) }))) return null;
      throw error;
    }
  }, notice);
}

// A page that Back restores from memory is out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());
