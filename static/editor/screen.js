// Change the participant's screen without a flash, and without taking the focus from whoever is typing.
const holder = document.getElementById("screen");
const DRAWING_MS = 60; // a trial's script fills its page in just after the page has loaded

/** `fresh` is the frame in a newly fetched page, if it has one. */
export function showScreen(fresh) {
  if (!fresh || fresh.dataset.key === holder.lastElementChild?.dataset.key) return;
  const frame = document.importNode(fresh);
  frame.inert = true;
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

/** A trial takes the focus when it is shown, so a frame is inert until someone turns to it. */
function wake() {
  const frame = holder.firstElementChild;
  if (frame && !frame.className && frame.inert) frame.inert = false;
}

holder.addEventListener("pointermove", wake);
holder.addEventListener("pointerdown", wake);
document.addEventListener("keydown", ({ key }) => key === "Tab" && wake());
if (holder.firstElementChild) holder.firstElementChild.inert = true;
