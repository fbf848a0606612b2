// The labelling canvas. A stroke is drawn at once, and goes to the server as an edit, by way of
// outbox.js. Edits that are not stored yet are replayed over whatever the server sends meanwhile.

const UNMARKED = "other";
const SEPARATOR = "\n"; // between the names of one pixel
const YEAR_SECONDS = 365 * 24 * 3600;

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".labeller");
  const name = encodeURIComponent(data.labeller);
  document.cookie = `${data.cookie}=${name}; max-age=${YEAR_SECONDS}; path=/; samesite=lax`;
  const outbox = (window.labelOutbox ??= new Outbox());
  outbox.connect(root, data.stored, (edits) => setTriggerValue("edits", edits));
  root.hidden = !data.photo;
  if (data.photo) (root.labeller ??= new Labeller(root, outbox)).update(data);
}

function unpack([values, lengths]) {
  const plane = new Int32Array(lengths.reduce((sum, length) => sum + length, 0));
  let start = 0;
  values.forEach((value, run) => plane.fill(value, start, (start += lengths[run])));
  return plane;
}

// The places where `inside` turns true, and false again.
function edgesOf(count, inside) {
  const edges = [];
  for (let pixel = 0; pixel <= count; pixel++) {
    if ((pixel < count && inside(pixel)) !== (edges.length % 2 === 1)) edges.push(pixel);
  }
  return edges;
}

class Labeller {
  constructor(root, outbox) {
    this.root = root;
    this.canvas = root.querySelector("canvas");
    this.outbox = outbox;
    this.active = 0;
    this.photo = new Image();
    this.photo.onload = () => this.draw();
    // A second finger on the screen has no part in the stroke.
    this.canvas.onpointerdown = (event) => event.isPrimary && this.press(event);
    this.canvas.onpointermove = (event) => event.isPrimary && this.move(event);
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => event.isPrimary && this.release();
    this.canvas.onpointerleave = () => this.hover(-1);
    this.canvas.oncontextmenu = (event) => event.preventDefault();
    for (const button of root.querySelectorAll("[data-action]")) {
      const { action } = button.dataset;
      // The second click of a double click would confirm the next photo unseen.
      button.onclick = (event) => (action !== "confirm" || event.detail < 2) && this.act(action);
    }
    this.onKey = (event) => this.key(event);
    window.addEventListener("keydown", this.onKey);
  }

  update(data) {
    const isNew = !this.data || !this.isOfThisPhoto(data);
    const classesChanged = String(data.classes) !== String(this.data?.classes);
    this.data = data;
    this.regions = unpack(data.regions);
    if (isNew) {
      Object.assign(this, { stroke: null, hovered: -1 });
      this.photo.src = data.url;
    }
    if (isNew || classesChanged || data.source !== this.source) {
      Object.assign(this, { draft: unpack(data.draft), source: data.source, history: [] });
    }
    this.active = Math.min(this.active, data.classes.length - 1);
    const names = data.names.map((names) => names.join(SEPARATOR));
    this.labels = Array.from(unpack(data.labels), (value) => names[value]);
    this.finished = new Set(data.finished);
    for (const edit of this.outbox.pending) if (this.isOfThisPhoto(edit)) this.replay(edit);
    if (this.stroke) {
      this.stroke.before = this.snapshot(this.stroke.before.draft);
      for (const region of this.stroke.regions) this.paintRegion(region);
    }
    this.drawPalette();
    this.draw();
  }

  isOfThisPhoto(other) {
    return ["labeller", "photo", "picture"].every((key) => other[key] === this.data[key]);
  }

  replay(edit) {
    for (const { names, edges } of edit.paint) {
      for (let i = 0; i < edges.length; i += 2) {
        this.labels.fill(names.join(SEPARATOR), edges[i], edges[i + 1]);
      }
    }
    for (const [name, done] of edit.finish) this.finished[done ? "add" : "delete"](name);
  }

  snapshot(draft = this.draft.slice()) {
    return { labels: this.labels.slice(), finished: new Set(this.finished), draft };
  }

  // The edit that leads from one state to another.
  difference(from, to) {
    const changed = (pixel) => from.labels[pixel] !== to.labels[pixel];
    const paint = [...new Set(to.labels.filter((_, pixel) => changed(pixel)))].map((label) => ({
      names: label.split(SEPARATOR),
      edges: edgesOf(to.labels.length, (pixel) => changed(pixel) && to.labels[pixel] === label),
    }));
    const finish = [...new Set([...from.finished, ...to.finished])]
      .filter((name) => from.finished.has(name) !== to.finished.has(name))
      .map((name) => [name, to.finished.has(name)]);
    return { paint, finish };
  }

  commit(before, step = 0) {
    this.history.push({ ...this.difference(this, before), draft: before.draft });
    this.submit(this.difference(before, this), step);
  }

  submit({ paint, finish }, step = 0) {
    if (paint.length || finish.length || step) {
      const { labeller, photo, picture, width, height } = this.data;
      this.outbox.add({ labeller, photo, picture, width, height, paint, finish, step });
    }
    this.drawPalette();
    this.draw();
  }

  get name() {
    return this.data.classes[this.active];
  }

  // Between asking for another photo and getting it, the old one takes no more edits.
  get leaving() {
    return this.outbox.pending.some((edit) => edit.step);
  }

  shown(pixel) {
    const label = this.labels[pixel];
    if (!this.draft[pixel] || label !== UNMARKED) return label;
    const suggested = this.data.classes[this.draft[pixel] - 1];
    return this.finished.has(suggested) ? label : suggested;
  }

  // A key can come before the mouse button is up. The stroke so far is stored first.
  act(action) {
    this.release();
    this[action]();
  }

  undo() {
    const edit = this.leaving ? null : this.history.pop();
    if (!edit) return;
    this.draft = edit.draft;
    this.replay(edit);
    this.submit(edit);
  }

  absent() {
    if (this.leaving) return;
    const before = this.snapshot();
    this.labels = this.labels.map((label) => (label === this.name ? UNMARKED : label));
    this.finished.add(this.name);
    this.commit(before);
  }

  confirm() {
    if (this.leaving) return;
    const before = this.snapshot();
    this.labels = this.labels.map((_, pixel) => this.shown(pixel));
    for (const name of this.data.classes) this.finished.add(name);
    this.commit(before, 1);
  }

  next() {
    this.submit({ paint: [], finish: [] }, 1);
  }

  previous() {
    this.submit({ paint: [], finish: [] }, -1);
  }

  choose(index) {
    if (index < this.data.classes.length) this.active = index;
    this.drawPalette();
  }

  key(event) {
    if (!this.root.isConnected) return window.removeEventListener("keydown", this.onKey);
    const target = event.composedPath()[0];
    const busy = "input, textarea, [role=slider], [role=radio], [role=option], [role=dialog] *";
    if (this.root.hidden || target.closest?.(busy) || event.altKey || event.repeat) return;
    const key = event.key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && (key !== "z" || event.shiftKey)) return;
    const actions = { z: "undo", x: "absent", c: "confirm", arrowright: "next", arrowleft: "previous" };
    if (/^[1-9]$/.test(key)) this.choose(key - 1);
    else if (Object.hasOwn(actions, key)) this.act(actions[key]);
    else return;
    event.preventDefault();
  }

  pixelAt(x, y) {
    const box = this.canvas.getBoundingClientRect();
    const { width, height } = this.data;
    const column = Math.floor(((x - box.left) / box.width) * width);
    const row = Math.floor(((y - box.top) / box.height) * height);
    return column >= 0 && column < width && row >= 0 && row < height ? row * width + column : -1;
  }

  press(event) {
    const pixel = this.pixelAt(event.clientX, event.clientY);
    if (pixel < 0 || this.leaving) return;
    this.release();
    document.activeElement?.blur();
    this.canvas.setPointerCapture(event.pointerId);
    const erases = event.button === 2 || event.shiftKey || this.shown(pixel) === this.name;
    const label = erases ? UNMARKED : this.name;
    this.stroke = { label, regions: new Set(), before: this.snapshot(), last: event };
    this.move(event);
  }

  move(event) {
    if (!this.stroke) return this.hover(this.regions[this.pixelAt(event.clientX, event.clientY)] ?? -1);
    const { last, regions } = this.stroke;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const steps = Math.ceil(Math.hypot(dx, dy)) + 1;
    const count = regions.size;
    for (let step = 1; step <= steps; step++) {
      const pixel = this.pixelAt(last.clientX + (dx * step) / steps, last.clientY + (dy * step) / steps);
      if (pixel >= 0 && !regions.has(this.regions[pixel])) {
        regions.add(this.regions[pixel]);
        this.paintRegion(this.regions[pixel]);
      }
    }
    this.stroke.last = event;
    if (regions.size > count) this.draw();
  }

  release() {
    if (!this.stroke) return;
    const { before } = this.stroke;
    this.stroke = null;
    this.commit(before);
  }

  paintRegion(region) {
    for (let pixel = 0; pixel < this.regions.length; pixel++) {
      if (this.regions[pixel] !== region) continue;
      this.labels[pixel] = this.stroke.label;
      this.draft[pixel] = 0;
    }
  }

  hover(region) {
    if (region === this.hovered) return;
    this.hovered = region;
    this.draw();
  }

  drawPalette() {
    const shown = new Set();
    for (let pixel = 0, previous; pixel < this.labels.length; pixel++) {
      const label = this.shown(pixel);
      if (label !== previous) shown.add((previous = label));
    }
    const buttons = this.data.classes.map((name, index) => {
      const button = document.createElement("button");
      const state = !this.finished.has(name) ? "" : shown.has(name) ? " \u2713" : " (absent)";
      button.append(Object.assign(document.createElement("kbd"), { textContent: index + 1 }));
      button.append(name + state);
      button.style.setProperty("--colour", this.data.colours.find(([label]) => label === name)[1]);
      button.setAttribute("aria-pressed", index === this.active);
      button.onclick = () => this.choose(index);
      return button;
    });
    this.root.querySelector(".classes").replaceChildren(...buttons);
    const lacking = this.data.classes.filter((name) => !shown.has(name));
    const meaning = lacking.length ? `Confirming says that there is no ${lacking.join(", no ")}.` : "";
    this.root.querySelector(".meaning").textContent = meaning;
    this.root.querySelector(".saved").textContent = this.outbox.pending.length ? "Saving\u2026" : "Saved";
    this.root.querySelector('[data-action="undo"]').disabled = !this.history.length;
  }

  // However many changes come at once, the picture is drawn once a frame.
  draw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.drawNow();
    });
  }

  drawNow() {
    const { width, height } = this.data;
    const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    const colours = new Map(this.data.colours.map(([name, hex]) => [name, rgb(hex)]));
    const overlay = new ImageData(width, height);
    const bytes = overlay.data;
    const white = [255, 255, 255];
    let previous, colour;
    for (let y = 0, pixel = 0; y < height; y++) {
      for (let x = 0; x < width; x++, pixel++) {
        const label = this.shown(pixel);
        const region = this.regions[pixel];
        const rim = (x && this.regions[pixel - 1] !== region) || (y && this.regions[pixel - width] !== region);
        if (label !== previous) colour = colours.get((previous = label));
        const solid = label === this.labels[pixel] || (x + y) % 8 < 3; // a draft is hatched
        const alpha = colour ? (solid ? 165 : 35) : rim ? 80 : 0;
        const ink = (!rim && colour) || white;
        for (let channel = 0; channel < 3; channel++) bytes[4 * pixel + channel] = ink[channel];
        bytes[4 * pixel + 3] = region === this.hovered ? (rim ? 255 : alpha / 2 + 50) : rim ? 80 : alpha;
      }
    }
    const layer = new OffscreenCanvas(width, height);
    layer.getContext("2d").putImageData(overlay, 0, 0);
    Object.assign(this.canvas, { width, height });
    this.canvas.style.setProperty("--aspect", width / height);
    const context = this.canvas.getContext("2d");
    if (this.photo.complete) context.drawImage(this.photo, 0, 0, width, height);
    context.drawImage(layer, 0, 0);
  }
}
