// What every page of trials does alike: it shows what is due, times it, sends the response and goes on.
// The server decides what is due and what is right.
import { notice, noticed } from "./noticed.js";
import { goOnward, loadImage, send } from "./send.js";

export const SETTLE_MS = 300; // a new screen ignores input for this long, so that a bounce cannot answer it

export const part = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
export const never = new Promise(() => {});

/** Resolves to the time at which the next frame begins. Response times are measured from one. */
export const nextFrame = () => new Promise(requestAnimationFrame);

/** Children may be nodes or text. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** What a key press may stand for, in lower case: its letter and, in another alphabet, the Latin one on the same key. */
export function keysOf({ key, code }) {
  const latin = /^Key([A-Z])$/.exec(code)?.[1];
  const keys = latin && !/^[ -~]+$/.test(key) ? [key, latin] : [key];
  return keys.map((each) => each.toLowerCase());
}

/** Play each trial that is due. `play` resolves to the next, or to nothing when this page has no more. */
export async function run(first, play) {
  let due = first;
  while (due) due = await play(due);
  await leave();
}

/** Load whichever step is now due. This never resolves. */
export async function leave() {
  await goOnward(part("connection"));
  await never;
}

/** Send a response until it is stored. Resolves to its `feedback` and the `next` trial. A refusal leaves the page. */
export async function respond(address, response) {
  const content = { ...response, automated: navigator.webdriver === true, noticed: noticed() };
  const reply = await send(address, content, part("connection"));
  return reply ?? leave();
}

/** Resolves to an image that is ready to paint, or to null if it is no longer due. */
export const fetchImage = (address) => loadImage(address, part("connection"));

/** Counts the time that the page spends in the background. */
class HiddenTime {
  constructor() {
    this.restart();
    document.addEventListener("visibilitychange", () => this.note());
  }

  restart() {
    this.total = document.hidden ? 0 : null;
    this.since = document.hidden ? performance.now() : null;
  }

  note() {
    if (this.since !== null) this.total += performance.now() - this.since;
    this.since = document.hidden ? performance.now() : null;
    if (document.hidden) this.total ??= 0;
  }

  /** The milliseconds since the last restart, or null if the page stayed in view. It then restarts. */
  lap() {
    this.note();
    const total = this.total;
    this.restart();
    return total;
  }
}

export const hiddenTime = new HiddenTime();

// Copying within one's own answer is not copying a case.
document.addEventListener("copy", ({ target }) => {
  if (String(getSelection()).trim() && !target.matches?.("textarea, input")) notice("copied");
});
