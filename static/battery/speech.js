// The browser's own voice. Once it is asked for, it reads each screen and caption until it is turned off.
import { part } from "./page.js";

const LONGEST_MS = 8000; // some voices never say that they have finished
const button = part("speak");
const isOn = () => button.ariaPressed === "true";
let current = "";

/** Make `text` what the button reads, and read it now if the voice is on. Resolves when it has been read. */
export function narrate(text) {
  current = text;
  window.speechSynthesis?.cancel();
  if (!isOn()) return null;
  // Chromium cuts a long utterance short, so each line is one of its own.
  const lines = text.split("\n").filter(Boolean).map((line) => new Promise((resolve) => {
    const settings = { lang: document.documentElement.lang, rate: 0.9, onend: resolve, onerror: resolve };
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(line), settings));
    setTimeout(resolve, LONGEST_MS);
  }));
  return Promise.all(lines);
}

button.hidden = !window.speechSynthesis;
button.addEventListener("click", () => {
  button.ariaPressed = !isOn();
  narrate(current);
});
addEventListener("pagehide", () => narrate(""));
