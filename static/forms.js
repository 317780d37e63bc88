// A form is sent until it arrives, so that a dropped connection loses nothing and does not end on the browser's error page.
import { reachServer, sendForm } from "./send.js";

const notice = document.getElementById("connection");
let state = "idle";

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const address = new URL(form.getAttribute("action") ?? "", location.href); // a field's name can hide `form.action`
  if (event.defaultPrevented || state === "ready" || address.origin !== location.origin) return;
  event.preventDefault();
  if (state === "waiting") return;
  state = "waiting";
  const fields = new URLSearchParams(new FormData(form));
  if (submitter?.name) fields.append(submitter.name, submitter.value);
  const reply = await (form.getAttribute("method") === "post" ? sendForm(address, fields, notice) : reachServer(notice));
  state = "ready";
  if (reply?.redirected) location.assign(reply.url);
  else form.requestSubmit(submitter); // the reply is a page, which the browser must fetch itself in order to show it
  state = "idle";
});

// The second click of a double click may land on the next page, where it could skip the instructions or withdraw.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button, a")) event.preventDefault();
});

// A held key presses a button once, and not whichever button takes the focus next.
document.addEventListener("keydown", (event) => {
  if (event.repeat && ["Enter", " "].includes(event.key) && event.target.matches("button, a")) event.preventDefault();
});

// The page that says that the server cannot do its work tries again by itself.
const again = document.querySelector("form[data-again]");
if (again) setTimeout(() => again.requestSubmit(), 2000 + 2000 * Math.random());
