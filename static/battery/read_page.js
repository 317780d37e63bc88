// "Read to me" on the pages before and after the games.
import { narrate } from "./speech.js";

const parts = [...document.querySelector("main").children].filter((part) => part.id !== "speak" && part.offsetHeight);
narrate(parts.map((part) => part.innerText).join("\n"));
