// Change the participant's screen without a flash.
const holder = document.getElementById("screen");
const DRAWING_MS = 60; // a trial's script fills its page in just after the page has loaded

/** `fresh` is the frame in a newly fetched page, if it has one. */
export function showScreen(fresh) {
  if (!fresh || fresh.dataset.key === holder.lastElementChild?.dataset.key) return;
  const frame = document.importNode(fresh);
  frame.className = "arriving";
  frame.addEventListener("load", () => setTimeout(reveal, DRAWING_MS, frame), { once: true });
  holder.querySelector(".arriving")?.remove();
  holder.append(frame);
}

function reveal(frame) {
  if (!frame.isConnected) return;
  const old = frame.previousElementSibling;
  const isSameScreen = old && screenOf(old) === screenOf(frame);
  if (isSameScreen) frame.contentWindow.scrollTo(0, old.contentWindow.scrollY);
  old?.remove();
  frame.className = "";
}

function screenOf(frame) {
  return frame.dataset.key.split(" ").slice(1).join();
}
