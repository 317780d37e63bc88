// Behind the study file's own text box, the same text with line numbers, colours and a mark on each problem's line.
const text = document.getElementById("text");
const listing = document.getElementById("listing");
const TOKEN = /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|^\[.*?\]+|^[\w.-]+(?= *=)/gm;
const SORTS = { '"': "text", "'": "text", "#": "comment", "[": "table" };

function* pieces(source) {
  let done = 0;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    yield ["", source.slice(done, index)];
    yield [SORTS[token[0]] ?? "key", token];
    done = index + token.length;
  }
  yield ["", source.slice(done)];
}

export function paintListing() {
  if (!text) return;
  const lines = [document.createElement("div")];
  for (const [sort, piece] of pieces(text.value)) {
    piece.split("\n").forEach((words, number) => {
      if (number > 0) lines.push(document.createElement("div"));
      if (words) lines.at(-1).append(Object.assign(document.createElement("span"), { className: sort && `is-${sort}`, textContent: words }));
    });
  }
  for (const problem of document.querySelectorAll("#problems [data-line]")) lines[problem.dataset.line - 1]?.classList.add("faulty");
  listing.replaceChildren();
  for (const line of lines) listing.append(line);
}

function goToLine(hash) {
  const number = Number(/^#line-(\d+)$/.exec(hash)?.[1]);
  if (!text || !number) return;
  const start = text.value.split("\n", number - 1).reduce((length, line) => length + line.length + 1, 0);
  text.setSelectionRange(start, start);
  text.focus({ preventScroll: true });
  listing.children[number - 1]?.scrollIntoView({ block: "center" });
}

text?.addEventListener("input", paintListing);
addEventListener("load", () => goToLine(location.hash));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#line-']");
  if (!link) return;
  event.preventDefault();
  goToLine(link.hash);
});
