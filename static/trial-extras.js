// What only some studies add to a trial: numbers and options, offers of advice, waits, time limits and further questions.
import { SETTLE_MS, element, part } from "./engine.js";
import { keep } from "./unsent.js";

const TICK_MS = 200;
const root = part("trial");
const entry = part("entry");
const asks = part("asks");
const inputsOf = (group) => [...(group?.querySelectorAll("input, textarea") ?? [])];
const isTicked = (input) => ["radio", "checkbox"].includes(input.type);

let ticking = null;

/** The values that are filled in, as a list for each name. */
function valuesOf(group) {
  const values = new Map();
  for (const input of inputsOf(group)) {
    const isFilled = input.value.trim() && (input.checked || !isTicked(input));
    if (isFilled) values.set(input.name, [...(values.get(input.name) ?? []), input.value]);
  }
  return values;
}

function fill(group, values) {
  for (const input of inputsOf(group)) {
    const value = values.get(input.name);
    if (isTicked(input)) input.checked = input.value === value;
    else input.value = value ?? "";
  }
}

function clearErrors() {
  for (const error of root.querySelectorAll(".unfit")) error.remove();
  for (const input of root.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
}

/** Ask for another look at some fields. Returns the first of them. */
function showErrors(group, names) {
  clearErrors();
  const inputs = names.map((name) => inputsOf(group).find((input) => input.name === name)).filter(Boolean);
  for (const input of inputs) {
    const words = part("errors").dataset;
    const error = element("p", "alert unfit", input.matches(".number") && input.value ? words.number : words.needed);
    error.setAttribute("role", "alert");
    (input.closest(".question") ?? group).append(error);
    if (!isTicked(input)) input.setAttribute("aria-invalid", true);
  }
  return inputs[0];
}

function optionFor(text) {
  const radio = Object.assign(document.createElement("input"), { type: "radio", name: "choice", value: text });
  return element("label", "option", radio, text);
}

/** Resolves when `milliseconds` have passed since the trial arrived, and shows the seconds until then. */
function countDown(clock, trial, milliseconds) {
  return new Promise((resolve) => {
    function tick() {
      const left = trial.receivedAt + milliseconds - performance.now();
      const seconds = Math.max(Math.ceil(left / 1000), 0);
      const text = (seconds === 0 && clock.dataset.over) || clock.dataset.text.replace("{seconds}", seconds);
      if (clock.textContent !== text) clock.textContent = text;
      if (left > 0) ticking = setTimeout(tick, Math.min(left, TICK_MS));
      else resolve();
    }
    tick();
  });
}

/** Resolves to the time of the next click, other than a bounce from the screen before. */
function clicked(button) {
  const since = performance.now();
  return new Promise((resolve) => {
    button.onclick = ({ detail, timeStamp }) => {
      if (detail <= 1 && timeStamp - since > SETTLE_MS) resolve(timeStamp);
    };
  });
}

/** Show an answer in the controls. */
export function setAnswer(answer) {
  fill(entry, new Map(Object.entries(answer)));
}

/** Returns the element that should have the focus, if it is one of these. */
export function show(trial) {
  const isWaiting = trial.wait_ms !== undefined;
  clearErrors();
  if (!trial.isSameStage) {
    if (trial.options) entry.replaceChildren(...trial.options.map(optionFor));
    setAnswer({});
    fill(asks, new Map());
  }
  if (trial.chosen && !trial.unfit) setAnswer(trial.chosen);
  const group = trial.asking ? asks : entry;
  if (group) keep(group, [root.dataset.address, trial.position, trial.stage, group.id].join());
  part("answer").disabled = isWaiting || Boolean(trial.asking);
  const shown = { wait: isWaiting, limit: trial.left_ms !== undefined, offer: trial.offered, asks: trial.asking };
  for (const [id, isShown] of Object.entries(shown)) if (part(id)) part(id).hidden = !isShown;
  if (trial.unfit) return showErrors(group, trial.unfit);
  if (trial.asking) return asks;
  return isWaiting && trial.isRevision ? part("wait") : null;
}

/** The fields of the answer. If there is none yet, ask for one and return null. */
export function readAnswer() {
  const [filled] = valuesOf(entry);
  if (filled) return { [filled[0]]: filled[1][0] };
  if (!entry) return {};
  showErrors(entry, [inputsOf(entry)[0].name]).focus();
  return null;
}

/** Promises of the responses other than an answer that may come first. */
export function otherResponses(trial) {
  const responses = [];
  if (trial.wait_ms !== undefined) {
    responses.push(countDown(part("wait"), trial, trial.wait_ms).then(() => ({ event: "show" })));
  }
  if (trial.left_ms !== undefined) {
    responses.push(countDown(part("limit"), trial, trial.left_ms + trial.loadingMs).then(() => ({ timed_out: true })));
  }
  if (trial.offered) {
    const isRequest = part("offer").value === "request";
    responses.push(clicked(part("offer")).then((time) => (isRequest ? { event: "request" } : { delegated: true, time })));
  }
  if (trial.asking) {
    responses.push(clicked(part("send-asks")).then(() => ({ asks: Object.fromEntries(valuesOf(asks)) })));
  }
  return responses;
}

/** Nothing can be changed while a response is on its way, or during feedback. */
export function stop() {
  clearTimeout(ticking);
  clearErrors();
  part("answer").disabled = true;
}

export function showFeedback(feedback) {
  if (feedback.answer || feedback.number || feedback.choice) setAnswer(feedback);
  for (const id of ["limit", "offer", "asks"]) if (part(id)) part(id).hidden = true;
}
