// What a page notices about the way in which it is used. The server stores each as a flag for review.
const seen = new Set(document.body.dataset.noticed?.split(" ")); // a form that is shown again remembers
const page = document.documentElement;

export const notice = (flag) => seen.add(flag);

/** Translators change the page's language, mark it in ways of their own, or at least rewrite the study's title. */
function isTranslated() {
  const title = document.querySelector("[data-written]");
  const isMarked = document.querySelector(".translated-ltr, .translated-rtl, [_msttexthash]") !== null;
  return page.lang !== page.dataset.language || isMarked || title?.textContent !== title?.dataset.written;
}

function lookForTranslation() {
  if (isTranslated()) notice("translated");
}

export function noticed() {
  lookForTranslation();
  return [...seen];
}

// Someone may read a translation, and put the original back before they answer.
new MutationObserver(lookForTranslation).observe(page, { attributes: true });

for (const type of ["paste", "drop"]) {
  document.addEventListener(type, ({ target }) => target.matches?.("textarea, input") && notice("pasted"));
}
