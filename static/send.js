// Reach the server, however long it takes. Repeats are safe, because the server keeps only the first.
const TIMEOUT_MS = 15000;
const SLOW_MS = 1500;
const MAX_PAUSE_MS = 5000;

const isRefusal = (reply) => !reply.ok && reply.status < 500 && ![408, 429].includes(reply.status);

/** No connection, no reply in time, half a reply, or a server that is unwell. Any other error is a fault of the page. */
class Dropped extends Error {}

export function drop() {
  throw new Dropped();
}

/** One request. Resolves to the whole `reply` and its `text`. */
async function request(address, options) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), TIMEOUT_MS);
  try {
    const reply = await fetch(address, { ...options, signal: limit.signal }).catch(drop);
    return { reply, text: await reply.text().catch(drop) };
  } finally {
    clearTimeout(timer);
  }
}

/** Repeat `attempt` for as long as it is `Dropped`. `notice` says so while the connection is slow or lost. */
export async function persist(attempt, notice) {
  const slow = setTimeout(() => (notice.textContent ||= notice.dataset.slow), SLOW_MS);
  try {
    for (let pause = 400; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Dropped)) throw error;
        // Setting the same text again would announce it again.
        if (notice.textContent !== notice.dataset.lost) notice.textContent = notice.dataset.lost;
      }
      await new Promise((resume) => setTimeout(resume, pause * (0.5 + Math.random() / 2)));
    }
  } finally {
    clearTimeout(slow);
    notice.textContent = "";
  }
}

/** Post JSON. Resolves to the reply, or to null if the server refused it without naming `unfit` fields. */
export function send(address, content, notice) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  return persist(async () => {
    const { reply, text } = await request(address, options);
    if (!reply.ok && !isRefusal(reply)) drop();
    try {
      const said = JSON.parse(text);
      return reply.ok || said.unfit?.length ? said : null;
    } catch {
      return reply.ok ? drop() : null; // such as the sign-in page of a hotel's network
    }
  }, notice);
}

/** Post a form's fields. Resolves to the reply. */
export function sendForm(address, body, notice) {
  return persist(async () => {
    const { reply } = await request(address, { method: "POST", body });
    if (reply.status >= 500) drop();
    return reply;
  }, notice);
}

/** Resolves once the server and its database answer. */
export function reachServer(notice) {
  return persist(async () => {
    const { reply } = await request(new URL("../health", import.meta.url));
    if (!reply.ok && !isRefusal(reply)) drop();
  }, notice);
}

/** A participant's address always shows the step that is due. */
export async function goOnward(notice) {
  await reachServer(notice);
  scrollTo(0, 0); // or the next step would open as far down as this one was
  location.reload();
}

/** Resolves to an image that is ready to paint, or to null if the server refused. */
export function loadImage(address, notice) {
  let stalls = 0;
  return persist(async () => {
    // After a stall, a new address stops the browser from joining the old request. A slow line gets longer each time.
    const image = Object.assign(new Image(), { src: stalls ? `${address}?again=${stalls}` : address });
    const stall = new Promise((resume) => setTimeout(resume, TIMEOUT_MS * 2 ** stalls, "stalled"));
    const result = await Promise.race([image.decode().catch(() => "failed"), stall]);
    if (!result) return image;
    if (result === "stalled") stalls += 1;
    const { reply } = await request(address, { method: "HEAD" });
    return isRefusal(reply) ? null : drop();
  }, notice);
}

// A page that Back restores from memory is out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());
