// Whether "Read to me" is on, kept for as long as the tab is open. A browser may refuse storage, as in a frame.
const KEY = "read-to-me";

export function wasChosen() {
  try {
    return sessionStorage.getItem(KEY) !== null;
  } catch {
    return false;
  }
}

export function remember(isOn) {
  try {
    if (isOn) sessionStorage.setItem(KEY, "on");
    else sessionStorage.removeItem(KEY);
  } catch {
    // The choice then lasts for this page alone.
  }
}
