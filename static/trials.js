// Show one case at a time, take the answer, and give the feedback.
import { SETTLE_MS, element, fetchImage, hiddenTime, keysOf, nextFrame, part, respond, run, sleep } from "./engine.js";
import { unveil } from "./loading.js";
import { Scale } from "./scale.js";

const MOST_LOADING_MS = 30000; // as the server allows

const root = part("trial");
const first = JSON.parse(root.dataset.trial);
const choices = [...root.querySelectorAll("[data-answer]")];
const scale = part("scale") && new Scale(part("scale"));
const extras = part("errors") && (await import("./trial-extras.js"));

let shownAt = 0;
let onAnswer = null; // set while an answer is awaited
let onNext = null; // set while feedback is shown

function mark(answer) {
  root.classList.toggle("answered", answer !== null);
  if (scale) scale.root.disabled = answer !== null;
  for (const button of choices) button.classList.toggle("chosen", button.dataset.answer === answer);
}

/** A trial is shown, and timed, only once its image is there. Resolves to null if it is not for this page. */
async function prepare(trial, previous) {
  if (trial?.step !== first.step) return null;
  trial.isRevision = trial.position === previous?.position;
  trial.isSameStage = trial.isRevision && trial.stage === previous.stage;
  trial.receivedAt = performance.now();
  if (trial.image && !trial.isRevision) {
    trial.picture = await fetchImage(`${root.dataset.address}/${trial.image.path}`);
    if (!trial.picture) return null;
    trial.picture.alt = trial.image.alt;
  }
  trial.inTexts = {};
  for (const [, name] of `${trial.vignette}${trial.advice}`.matchAll(/<img data-image="(\w+)"/g)) {
    trial.inTexts[name] ??= previous?.inTexts[name] ?? (await fetchImage(`${root.dataset.address}/image/${name}`));
    if (!trial.inTexts[name]) return null;
  }
  trial.loadingMs = loadingTime(trial, previous);
  return trial;
}

/** How long images have held up this answer. A time limit is lengthened by as much. */
function loadingTime(trial, previous) {
  if (trial.left_ms === undefined) return undefined;
  const earlier = trial.isSameStage ? (previous.loadingMs ?? 0) : 0;
  return Math.min(earlier + Math.round(performance.now() - trial.receivedAt), MOST_LOADING_MS);
}

/** Put the loaded images into the texts. One that stands twice is loaded again. */
function placeImages(trial) {
  for (const place of root.querySelectorAll("img[data-image]")) {
    const loaded = trial.inTexts[place.dataset.image];
    const image = loaded.isConnected ? loaded.cloneNode() : loaded;
    image.alt = place.alt;
    place.replaceWith(image);
  }
}

/** Scroll to what is new, and to the buttons below it as far as they fit. */
function bringIntoView(news, buttons) {
  for (const node of [buttons, news]) node.scrollIntoView({ block: "nearest" });
}

function show(trial) {
  // A new heading, because a screen reader says nothing when the focus stays where it is.
  const heading = part("progress-text").cloneNode();
  heading.textContent = trial.progress;
  part("progress-text").replaceWith(heading);
  part("progress").max = trial.total;
  part("progress").value = trial.position - 1;
  if (trial.picture) part("picture").replaceChildren(trial.picture);
  part("vignette").innerHTML = trial.vignette; // rendered and escaped at launch, as advice is
  if (part("advice")) {
    part("advice").hidden = !trial.advice;
    part("advice-text").innerHTML = trial.advice ?? "";
    part("first").textContent = trial.first ?? "";
  }
  placeImages(trial);
  part("question").textContent = trial.question;
  part("feedback").replaceChildren();
  part("feedback").className = "";
  part("next").hidden = true;
  if (trial.chosen || !trial.isSameStage) scale?.set(trial.chosen?.probability);
  mark(trial.asking ? (trial.chosen?.answer ?? "") : null);
  const news = extras?.show(trial) ?? (trial.isRevision && trial.advice ? part("advice") : null);
  unveil(root);
  (news ?? heading).focus({ preventScroll: true });
  if (news) bringIntoView(news, trial.asking ? part("send-asks") : choices[0]);
  else scrollTo(0, 0);
}

function enable(isOpen) {
  for (const button of choices) button.setAttribute("aria-disabled", !isOpen);
}

/** Resolves to the fields of the answer, or of whichever other response comes first. */
async function awaitResponse(trial) {
  const others = extras?.otherResponses(trial) ?? [];
  const frame = await nextFrame();
  if (!trial.isSameStage) shownAt = frame;
  await sleep(SETTLE_MS);
  const isOpen = trial.wait_ms === undefined && !trial.asking;
  enable(isOpen);
  const answered = isOpen ? [new Promise((resolve) => (onAnswer = resolve))] : [];
  const { time, ...response } = await Promise.race([...others, ...answered]);
  onAnswer = null;
  enable(false);
  extras?.stop();
  if (response.event || response.asks) return response;
  mark(response.answer ?? "");
  const rt_ms = time && Math.max(0, Math.round(time - shownAt));
  return { ...response, rt_ms, hidden_ms: Math.round(hiddenTime.lap() ?? 0) };
}

/** Resolves when the participant goes on. */
function showFeedback(trial, feedback) {
  mark(feedback.answer); // another tab may have answered first
  scale?.set(feedback.probability);
  part("progress").value = trial.position;
  extras?.showFeedback(feedback);
  part("feedback").className = { true: "right", false: "wrong" }[feedback.correct] ?? "";
  part("feedback").append(element("strong", "", feedback.verdict), ...feedback.lines.map((line) => element("p", "", line)));
  part("next").hidden = false;
  part("next").focus({ preventScroll: true });
  bringIntoView(part("feedback"), part("next"));
  return new Promise((resolve) => (onNext = resolve));
}

function post({ position, stage, loadingMs }, response) {
  return respond(`${root.dataset.address}/answers`, { position, stage, loading_ms: loadingMs, ...response });
}

async function play(trial) {
  if (trial.wait_ms === 0) return prepare((await post(trial, { event: "show" })).next); // this starts the server's clock
  show(trial);
  const reply = await post(trial, await awaitResponse(trial));
  if (reply.unfit) return extras && { ...trial, isSameStage: true, unfit: reply.unfit };
  const upcoming = prepare(reply.next, trial);
  if (reply.feedback) await showFeedback(trial, reply.feedback);
  return upcoming;
}

function choose(button, event) {
  if (!onAnswer || (scale && !scale.require())) return;
  const entered = extras ? extras.readAnswer() : {};
  if (!entered) return;
  onAnswer({ answer: button.dataset.answer || null, probability: scale?.probability, ...entered, time: event.timeStamp });
  onAnswer = null;
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || event.detail > 1) return; // the second click of a double click
  if (button === part("next")) onNext?.();
  else if (choices.includes(button)) choose(button, event);
});

// Letter keys work only while the focus is in the trial, as WCAG 2.1.4 asks.
root.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys = event.key === "Enter" && event.target.matches("input") ? [""] : keysOf(event);
  const buttonFor = (key) => choices.find((choice) => (choice.getAttribute("aria-keyshortcuts") ?? "").toLowerCase() === key);
  const button = keys.map(buttonFor).find(Boolean);
  if (!button || !onAnswer) return;
  event.preventDefault();
  choose(button, event);
});

// A click on the background would leave the focus nowhere, and the keys dead.
document.documentElement.addEventListener("click", () => {
  if (document.activeElement === document.body) root.focus({ preventScroll: true });
});

run(await prepare(first), play);
