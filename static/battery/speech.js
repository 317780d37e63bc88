// The browser's own voice. Once it is asked for, it reads each page, screen and caption until it is turned off.
import { remember, wasChosen } from "./voice_choice.js";

const LONGEST_MS = 8000; // some voices never say that they have finished
const button = document.getElementById("speak");
let isOn = Boolean(window.speechSynthesis) && wasChosen();
let isKeptSilent = isOn; // a browser may not let a new page speak until it is touched
let current = "";

function speak(line) {
  return new Promise((resolve) => {
    const utterance = new SpeechSynthesisUtterance(line);
    utterance.lang = document.documentElement.lang;
    utterance.rate = 0.9;
    utterance.onstart = () => (isKeptSilent = false);
    utterance.onend = resolve;
    utterance.onerror = resolve;
    speechSynthesis.speak(utterance);
    setTimeout(resolve, LONGEST_MS);
  });
}

/** Make `text` what the button reads, and read it now if the voice is on. Resolves when it has been read. */
export function narrate(text) {
  current = text;
  window.speechSynthesis?.cancel();
  if (!isOn) return null;
  // Chromium cuts a long utterance short, so each line is one of its own.
  return Promise.all(text.split("\n").filter((line) => line.trim()).map(speak));
}

button.hidden = !window.speechSynthesis;
button.setAttribute("aria-pressed", isOn);
button.addEventListener("click", () => {
  if (!isKeptSilent) isOn = !isOn;
  isKeptSilent = false;
  button.setAttribute("aria-pressed", isOn);
  remember(isOn);
  narrate(current);
});
addEventListener("pagehide", () => narrate(""));
