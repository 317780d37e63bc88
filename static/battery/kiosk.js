// The next person starts with the voice off.
import { remember } from "./voice_choice.js";

remember(false);
