// A form waits until the server can be reached, so that a dropped connection does not end on the browser's error page.
import { reachServer } from "./send.js";

const notice = document.getElementById("connection");
let state = "idle";

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || state === "ready" || new URL(form.action).origin !== location.origin) return;
  event.preventDefault();
  if (state === "waiting") return;
  state = "waiting";
  await reachServer(notice);
  state = "ready";
  form.requestSubmit(event.submitter);
  state = "idle";
});

// The page that says that the server cannot do its work tries again by itself.
const again = document.querySelector("form[data-again]");
if (again) setTimeout(() => again.requestSubmit(), 2000 + 2000 * Math.random());
