// Save a draft as it is written, and keep the problems, the preview and the cost in step. Every page works without this.
import { paintListing } from "./listing.js";
import { Saver } from "./saving.js";
import { showScreen } from "./screen.js";

const REST_MS = 1200; // a whole check waits this long, since the next edit would have to wait for it
const byId = (id) => document.getElementById(id);
const form = byId("draft");
const saver = form && new Saver(form, glance);
const choice = new URLSearchParams(location.search);
let latestRefresh = 0;
let wholeCheck = null;
let mustReshape = false; // a choice was made that may bring other fields into view

/** Fetch this page again, which checks the draft, and take from it whatever the researcher is not typing in. */
async function refresh(more = "") {
  const own = ++latestRefresh;
  clearTimeout(wholeCheck);
  const reply = await fetch(`${byId("theirs").href}?${choice}${more}`).catch(() => null);
  const text = reply?.ok && !reply.redirected && (await reply.text());
  if (!text || own !== latestRefresh) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-fresh]")) {
    const fresh = page.getElementById(part.id);
    if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  if (form) updateForm(page.getElementById("draft"));
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  showScreen(page.querySelector("#screen iframe"));
  paintListing();
  if (page.querySelector("[data-is-glance]")) wholeCheck = setTimeout(() => saver.isSaved && refresh(), REST_MS);
}

/** A quick check, of the one case that is on show. */
function glance() {
  refresh(`&glance=${document.querySelector("#screen iframe")?.dataset.place ?? 0}`);
}

function updateForm(fresh) {
  const isOurs = fresh.elements.version.value === form.elements.version.value;
  if (mustReshape && isOurs && saver.isSaved) return reshape(fresh);
  for (const error of form.querySelectorAll(".error")) {
    error.textContent = fresh.ownerDocument.getElementById(error.id)?.textContent ?? "";
    if (error.textContent) error.closest("details")?.toggleAttribute("open", true);
    const field = byId(error.id.replace(/-error$/, ""));
    if (field?.matches("input, select, textarea")) field.setAttribute("aria-invalid", Boolean(error.textContent));
  }
}

/** Take the fresh form's fields, but keep what is unfolded, and the very field that has the focus. */
function reshape(fresh) {
  mustReshape = false;
  const twinOf = (own) => own.id && fresh.ownerDocument.getElementById(own.id);
  for (const open of form.querySelectorAll("details[open]")) twinOf(open)?.toggleAttribute("open", true);
  const kept = [...form.querySelectorAll("[data-unsaved], input:focus, textarea:focus")];
  for (const field of kept) twinOf(field)?.replaceWith(field);
  form.replaceChildren(...fresh.childNodes);
}

function choose(name, value) {
  choice.set(name, value);
  refresh();
}

function insertColumn(chip) {
  const text = byId(chip.parentElement.dataset.into);
  text.setRangeText(`{{ ${chip.textContent} }}`, text.selectionStart, text.selectionEnd, "end");
  text.focus();
  text.dispatchEvent(new Event("input", { bubbles: true }));
}

byId("choice").addEventListener("change", ({ target }) => choose(target.name, target.value));
byId("choice").addEventListener("submit", (event) => event.preventDefault());

form?.addEventListener("input", ({ target }) => {
  mustReshape ||= target.matches("select");
  if (!target.matches("[data-unsaved]")) saver.noteEdit();
});

// The preview turns to the screen whose text is being written.
form?.addEventListener("focusin", ({ target }) => {
  const { screen } = target.dataset;
  if (screen && !byId("choice-screen")?.value.startsWith(screen)) choose("screen", screen);
});

// Enter beside an Add button adds.
form?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[data-unsaved]")) return;
  event.preventDefault();
  event.target.closest(".adding").querySelector("button").click();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if (button?.matches(".chips button")) insertColumn(button);
});

// On a slow connection, people may have begun to type before this script arrived.
const isChanged = (field) => field.type.startsWith("text") && field.value !== field.defaultValue;
const fields = form?.querySelectorAll("textarea, input:not([data-unsaved])") ?? [];
if ([...fields].some(isChanged)) saver.noteEdit();

document.documentElement.classList.add("has-script");
paintListing();
