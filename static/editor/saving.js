// Send a form whenever typing pauses, one request at a time, each resting on the version that the last one made.
const PAUSE_MS = 150;
const RETRY_MS = 3000;
const byId = (id) => document.getElementById(id);

export class Saver {
  constructor(form, onSaved) {
    this.form = form;
    this.onSaved = onSaved;
    this.isEdited = !byId("overtaken").hidden;
    this.theirVersion = this.isEdited ? form.elements.version.value : null;
    this.sending = null;
    form.addEventListener("submit", (event) => this.submit(event));
    document.addEventListener("click", (event) => this.follow(event));
    addEventListener("beforeunload", (event) => this.isSaved || this.isLeaving || event.preventDefault());
  }

  get isSaved() {
    return !this.isEdited && !this.sending;
  }

  noteEdit() {
    this.isEdited = true;
    if (this.theirVersion) return;
    this.tell("Saving…");
    this.saveAfter(PAUSE_MS);
  }

  saveAfter(ms) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), ms);
  }

  /** Resolves once all that has been typed is saved, or has been refused. */
  async save() {
    while (this.sending) await this.sending;
    if (!this.isEdited || this.theirVersion) return;
    this.isEdited = false;
    this.sending = this.send();
    const isStored = await this.sending;
    this.sending = null;
    if (!isStored) this.isEdited = true;
    if (isStored && !this.isEdited) {
      this.tell("Saved");
      this.onSaved();
    }
  }

  async send() {
    const address = this.form.getAttribute("action");
    const body = new URLSearchParams(new FormData(this.form));
    const reply = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } }).catch(() => null);
    const said = await reply?.json().catch(() => null);
    byId("refusal").hidden = !said?.error;
    byId("refusal").textContent = said?.error ?? "";
    if (said?.version && reply.ok) {
      this.form.elements.version.value = said.version;
      return true;
    }
    this.tell("Not saved");
    if (said?.version) this.showTheirs(said.version);
    else if (reply?.status === 413) this.tell("Not saved: this is over the limit of 1 MB.");
    else if (!said) await this.tryAgain(reply, address);
    return false;
  }

  /** After signing in again in another tab, the form needs that session's token. */
  async tryAgain(reply, address) {
    this.tell(reply?.redirected ? "Not saved. Sign in again in another tab." : "Not saved. Trying again…");
    if (reply?.status === 403) {
      const text = await fetch(address).then((page) => page.text(), () => "");
      const token = new DOMParser().parseFromString(text, "text/html").querySelector("#draft [name=csrf]");
      if (token) this.form.elements.csrf.value = token.value;
    }
    this.saveAfter(RETRY_MS);
  }

  showTheirs(version) {
    this.theirVersion = version;
    byId("overtaken").hidden = false;
  }

  /** Adding or removing a table loads the page again, and must not race a save. */
  async submit(event) {
    const button = event.submitter;
    if (button?.name && this.isSaved) return;
    event.preventDefault();
    if (button === byId("mine")) {
      this.form.elements.version.value = this.theirVersion;
      this.theirVersion = null;
      byId("overtaken").hidden = true;
    }
    await this.save();
    if (button?.name && this.isSaved) this.form.requestSubmit(button);
  }

  /** A link waits for what has been typed. */
  async follow(event) {
    const link = event.target.closest("a[href]:not([target])");
    this.isLeaving = link === byId("theirs");
    if (!link || this.isSaved || this.isLeaving) return;
    event.preventDefault();
    await this.save();
    location.assign(link.href);
  }

  tell(text) {
    byId("saving").textContent = text;
  }
}
