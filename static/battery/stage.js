// One trial: what a task draws on, and the clock and the presses that are reported for it.
import { nextFrame } from "../engine.js";
import { fitLabels } from "./layout.js";
import { element, part, root, sleep } from "./page.js";
import { narrate } from "./speech.js";

let buttons = []; // they outlast a trial, so that the focus does too
let lastInput = 0;

export class Stage {
  presses = [];
  times = { rt_ms: null, duration_ms: null, input: null };
  isMissed = false; // a deadline passed, and a press was called for
  pause = sleep;

  /** Each choice has a `value`, a `label`, and a `key` as `KeyboardEvent.key` gives it. `hint` and `icon` are optional. */
  offer(choices) {
    const same = (button, place) => button.choice.label === choices[place].label && button.isConnected;
    if (buttons.length === choices.length && buttons.every(same)) return;
    const hadFocus = buttons.indexOf(document.activeElement);
    buttons = choices.map((choice) => {
      const hint = element("kbd", "", choice.hint ?? choice.key);
      hint.setAttribute("aria-hidden", true);
      const button = element("button", "", choice.icon ?? "", element("span", "", choice.label), hint);
      button.setAttribute("aria-keyshortcuts", choice.key === " " ? "Space" : choice.key);
      return Object.assign(pressable(button, choice.value), { type: "button", choice });
    });
    part("controls").replaceChildren(...buttons);
    part("controls").classList.toggle("many", buttons.length > 3);
    fitLabels();
    buttons[hadFocus]?.focus();
  }

  button = (value) => buttons.find((button) => button.choice.value === value);

  show(...nodes) {
    part("scene").replaceChildren(...nodes);
  }

  /** Read out words that the player needs, if the voice is on. Resolves when they have been read. */
  announce(text) {
    return narrate(text);
  }

  /** Draw in one frame, and start the clock when the next begins, which is when that one reaches the screen. */
  async reveal(...nodes) {
    const images = nodes.flatMap((node) => (node.decode ? node : [...node.querySelectorAll("img")]));
    await Promise.allSettled(images.map((image) => image.decode())); // or a browser might paint the frame without them
    await nextFrame();
    this.show(...nodes);
    this.onset = await nextFrame();
  }

  /** A trial with one press at most: a wait, the stimulus, and a deadline. */
  async flash({ lead_ms, deadline_ms }, waiting, stimulus, callsForPress = true) {
    this.show(waiting);
    await this.pause(lead_ms);
    await this.reveal(stimulus);
    const value = await this.press({ deadline: deadline_ms });
    this.isMissed = callsForPress && !value;
    this.show();
  }

  /** Resolves to the value of the next press among `only`, or to null at the deadline. */
  press({ only, deadline = Infinity } = {}) {
    this.allow(only);
    return new Promise((resolve) => {
      const listening = new AbortController();
      const timer = deadline < Infinity && setTimeout(() => end(null), this.onset + deadline - performance.now());
      const end = (value) => {
        listening.abort();
        clearTimeout(timer);
        delete root.dataset.awaiting;
        resolve(value);
      };
      const hear = (event) => {
        const value = valueOf(event);
        const elapsed = event.timeStamp - this.onset;
        if (!value || elapsed < 0 || elapsed > deadline || (only && !only.includes(value))) return;
        this.times.rt_ms ??= elapsed;
        this.times.input ??= event.type === "keydown" ? "key" : (event.type === "pointerdown" && event.pointerType) || "other";
        this.times.duration_ms = Math.max(elapsed, this.times.duration_ms);
        this.presses.push(value);
        this.blink(value);
        end(value);
      };
      for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, hear, { signal: listening.signal });
      root.dataset.awaiting = "";
    });
  }

  /** Dim the buttons that are not among `only`. */
  allow(only) {
    for (const button of buttons) button.setAttribute("aria-disabled", Boolean(only && !only.includes(button.choice.value)));
  }

  blink(value) {
    const button = this.button(value);
    button.classList.add("pressed");
    setTimeout(() => button.classList.remove("pressed"), 110);
  }
}

/** Let a part of the scene stand for a button. */
export function pressable(node, value) {
  node.dataset.press = value;
  return node;
}

/** Resolves once nothing has been pressed for `ms`, so that a run of taps cannot spill into what comes next. */
export async function stillFor(ms) {
  while (performance.now() < lastInput + ms) await sleep(lastInput + ms - performance.now());
}

function valueOf(event) {
  const touched = event.target.closest?.("[data-press]")?.dataset.press;
  if (event.type === "pointerdown") return event.button === 0 && touched;
  if (event.type === "click") return event.detail === 0 && touched; // from a screen reader or a switch
  if (event.repeat || !isForTheGame(event)) return null;
  // A key that the rules name does what they say, whichever button has the focus.
  return chosenBy(event)?.value ?? (["Enter", " "].includes(event.key) && touched);
}

const chosenBy = (event) => buttons.find(({ choice }) => choice.key === event.key || `Digit${choice.key}` === event.code)?.choice;

function isForTheGame(event) {
  const elsewhere = event.target.closest?.("a, button:not([data-press])");
  return !(event.ctrlKey || event.metaKey || event.altKey || elsewhere || part("stage").hidden);
}

// A game's keys neither scroll nor click, and a finger or a mouse neither moves the focus nor opens a menu.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    if (isForTheGame(event) && (chosenBy(event) || ["Enter", " "].includes(event.key))) event.preventDefault();
  });
}
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (lastInput = performance.now()));
for (const type of ["mousedown", "contextmenu"]) part("stage").addEventListener(type, (event) => event.preventDefault());
