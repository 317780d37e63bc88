// The consent page, the page that waits for a seat, and the one that asks a volunteer whether they have been here.
const form = document.querySelector("form");
const RETRY_MS = 8000;

if (form?.hasAttribute("data-waiting")) {
  setInterval(askForSeat, RETRY_MS * (1 + Math.random() / 2));
} else if (form?.hasAttribute("data-returning")) {
  history.replaceState(null, ""); // someone else must not inherit the visit
} else if (form) {
  // A volunteer has no id. Where cookies are refused, this still lets Back lead to the same sitting.
  form.elements.visit.value = history.state?.visit ?? form.elements.visit.value;
  history.replaceState({ visit: form.elements.visit.value }, "");
}

async function askForSeat() {
  const body = new URLSearchParams(new FormData(form));
  const reply = await fetch(location.href, { method: "POST", body }).catch(() => null);
  if (reply?.redirected) location.replace(reply.url);
  else if (reply && reply.status !== 202 && reply.status < 500) form.submit();
}
