// "Read to me" on the pages before and after the games.
import { narrate } from "./speech.js";

const parts = [...document.querySelector("main").children].filter((part) => part.id !== "speak" && part.offsetHeight);
const text = parts.map((part) => part.innerText).join("\n");
narrate(text.replace(/([.?!]) /g, "$1\n")); // a whole paragraph is too long for one utterance
