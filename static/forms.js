// A form is sent until it arrives, so that a dropped connection loses nothing and does not end on the browser's error page.
import { noticed } from "./noticed.js";
import { reachServer, sendForm } from "./send.js";
import { forget, keep } from "./unsent.js";

const notice = document.getElementById("connection");
let isWaiting = false;
let pressed = null; // Safari 15 does not say which button sent a form

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const address = new URL(form.getAttribute("action") ?? "", location.href); // a field's name can hide `form.action`
  if (event.defaultPrevented || address.origin !== location.origin) return;
  event.preventDefault();
  if (isWaiting) return;
  isWaiting = true;
  const isPost = form.getAttribute("method") === "post";
  const added = isPost ? noticed().map((flag) => hiddenField("_noticed", flag)) : [];
  const submitter = event.submitter ?? pressed;
  if (submitter?.name) added.push(hiddenField(submitter.name, submitter.value));
  form.append(...added);
  const reply = await (isPost ? sendForm(address, new URLSearchParams(new FormData(form)), notice) : reachServer(notice));
  if (isPost) forget();
  if (reply?.redirected) location.assign(reply.url);
  else HTMLFormElement.prototype.submit.call(form); // the reply is a page, which the browser must fetch itself to show it
  for (const field of added) field.remove();
  isWaiting = false;
});

const questions = document.querySelector("[name=_step]")?.form;
if (questions) {
  const stage = [...questions.querySelectorAll("[type=hidden]")].map((field) => field.value);
  keep(questions, [questions.getAttribute("action"), ...stage].join());
}

function hiddenField(name, value) {
  return Object.assign(document.createElement("input"), { type: "hidden", name, value });
}

// The second click of a double click may land on the next page, where it could skip the instructions or withdraw.
document.addEventListener("click", (event) => {
  pressed = event.target.closest("form button");
  if (event.detail > 1 && event.target.closest("form button, a")) event.preventDefault();
});

// A held key presses a button once, and not whichever button takes the focus next.
document.addEventListener("keydown", (event) => {
  if (event.repeat && ["Enter", " "].includes(event.key) && event.target.matches("button, a")) event.preventDefault();
});

// The page that says that the server cannot do its work tries again by itself.
const again = document.querySelector("form[data-again] button");
if (again) setTimeout(() => again.click(), 2000 + 2000 * Math.random());
