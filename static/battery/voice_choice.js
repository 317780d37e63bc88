// Whether "Read to me" is on, kept for as long as the tab is open.
import { recall, store } from "../tab.js";

const KEY = "read-to-me";

export const wasChosen = () => recall(KEY) !== null;
export const remember = (isOn) => store(KEY, isOn || null);
