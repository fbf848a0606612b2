// The edits that the server has not stored yet. They are sent again until it has, and are kept in
// the tab's storage, so they outlive a lost connection, a restart, a reload and a change of page.

const STORAGE_KEY = "eigenregions-unsaved-edits";
const RESEND_MS = 1500;
const BANNER_STYLE = `position: fixed; inset: auto 1rem 1rem; z-index: 2000000; margin: auto;
  width: fit-content; padding: 0.6rem 1rem; border-radius: 0.5rem; font: 15px/1.4 system-ui;
  background: #ffe9a8; color: #3d2e00; pointer-events: none`;

class Outbox {
  constructor() {
    const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
    this.client = kept.client ?? String(Math.random());
    this.count = kept.count ?? 0;
    this.pending = (kept.pending ?? []).map((edit) => ({ ...edit, step: 0 }));
    this.sentAt = -Infinity;
    this.banner = Object.assign(document.createElement("div"), { role: "alert", id: "unsaved" });
    this.banner.style.cssText = BANNER_STYLE;
    setInterval(() => this.retry(), RESEND_MS / 3);
    addEventListener("beforeunload", (event) => this.pending.length && event.preventDefault());
    addEventListener("click", (event) => this.holdLink(event), true);
  }

  // Called with each drawing of the canvas. `stored` has each client's last stored number.
  connect(root, stored, send) {
    Object.assign(this, { root, send });
    this.pending = this.pending.filter((edit) => edit.number > (stored[this.client] ?? 0));
    this.keep();
    if (this.pending.length) return;
    this.banner.remove();
    this.followLink();
  }

  add(edit) {
    this.pending.push({ ...edit, client: this.client, number: ++this.count });
    this.sendAll();
    this.keep();
  }

  keep() {
    const { client, count, pending } = this;
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ client, count, pending }));
  }

  sendAll() {
    this.sentAt = performance.now();
    this.send(this.pending.slice());
  }

  retry() {
    // To send while the server is at work would only make it start again.
    const atWork = '[data-test-connection-state="CONNECTED"][data-test-script-state="running"]';
    if (document.querySelector(atWork)) this.sentAt = performance.now();
    if (!this.pending.length || performance.now() - this.sentAt < RESEND_MS) return;
    this.banner.textContent = this.root.isConnected
      ? "Your last strokes are not saved yet. They are kept in this tab, and sent once the server answers."
      : "Your last strokes are not saved yet. Open Label in this tab to send them.";
    document.body.append(this.banner);
    if (this.root.isConnected) this.sendAll();
    this.followLink();
  }

  // A change of page would cut off an edit on its way, so it waits for the receipt or the banner.
  holdLink(event) {
    const link = event.target.closest("a[href]");
    if (!link || !this.pending.length || this.banner.isConnected) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.link = link;
  }

  followLink() {
    const { link } = this;
    this.link = null;
    if (link) setTimeout(() => link.click());
  }
}

