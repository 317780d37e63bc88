// Mend a page whose files did not all arrive. A script that imports this starts only once every stylesheet is there.
import { drop, goOnward, persist } from "./send.js";

const RETRY_MS = 2000;
const notice = document.getElementById("connection");

// A module that failed to arrive is not asked for again until the page is loaded anew.
function startAgain({ target }) {
  if (target.localName === "script" && document.getElementById("loading")) setTimeout(goOnward, RETRY_MS, notice);
}

function hasArrived(link) {
  try {
    return link.sheet.cssRules.length > 0;
  } catch {
    return false;
  }
}

function fetchAgain(link) {
  return persist(() => {
    const failed = link;
    link = failed.cloneNode();
    failed.replaceWith(link);
    return new Promise((onload, onerror) => Object.assign(link, { onload, onerror })).catch(drop);
  }, notice);
}

/** Show the part of the page that a script has filled in. */
export function unveil(root) {
  document.getElementById("loading")?.remove();
  root.hidden = false;
}

addEventListener("error", startAgain, true);
await Promise.all([...document.querySelectorAll("link[rel=stylesheet]")].filter((link) => !hasArrived(link)).map(fetchAgain));
