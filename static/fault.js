// A server without its database cannot look up a study's words, so the tab keeps those of the page for a fault.
import { recall, store } from "./tab.js";

const KEY = "fault-words";
const page = document.documentElement;
const { words } = document.getElementById("fault").dataset;

if (words) store(KEY, JSON.parse(words));
else reword(recall(KEY));

function reword(kept) {
  if (!kept) return;
  page.lang = page.dataset.language = kept.language;
  page.dir = kept.direction;
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = kept[node.dataset.word];
  document.title = kept.title;
  Object.assign(document.getElementById("connection").dataset, kept.connection);
}
