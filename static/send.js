// Post JSON until the server has taken it. Repeats are safe, because the server keeps only the first.
const TIMEOUT_MS = 15000;
const SLOW_MS = 4000;
const MAX_PAUSE_MS = 5000;

/** Resolves to the reply, or to null if the server refused. `notice` shows its `data-text` while there is trouble. */
export async function send(address, content, notice) {
  const warn = () => (notice.textContent ||= notice.dataset.text);
  const slow = setTimeout(warn, SLOW_MS);
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  try {
    for (let pause = 400; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
      try {
        const reply = await fetch(address, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
        if (reply.ok) return await reply.json();
        if (reply.status < 500 && ![408, 429].includes(reply.status)) return null;
      } catch {
        // No connection, no reply in time, or half a reply: try again.
      }
      warn();
      await new Promise((resume) => setTimeout(resume, pause * (0.5 + Math.random() / 2)));
    }
  } finally {
    clearTimeout(slow);
    notice.textContent = "";
  }
}

// A page that Back restores from memory is out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());
