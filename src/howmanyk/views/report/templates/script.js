"use strict";
// The page is complete without this. It adds what moves: the picture, the highlight, and the switch between numbers.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const scene = JSON.parse(byId("scene").textContent), canvas = byId("scatter");
const state = { k: scene.recommended, chosen: null, solid: false, yaw: 0.6, pitch: 0.35 };
const MARGIN = 34, BADGE = 28, BESIDE = 14, TURN = 0.12;
let dots = [];

// From a row's coordinates, each 0 to 1000, to its place on the canvas and its depth.
function place(point, width, height) {
  if (!state.solid) {
    return [MARGIN + (point[0] / 1000) * (width - 2 * MARGIN), height - MARGIN - (point[1] / 1000) * (height - 2 * MARGIN), 0];
  }
  const [a, b, c] = point.map((value) => value / 1000 - 0.5), { yaw, pitch } = state;
  const across = a * Math.cos(yaw) + c * Math.sin(yaw), away = c * Math.cos(yaw) - a * Math.sin(yaw);
  const size = (Math.min(width, height) - MARGIN) / Math.sqrt(3);
  return [width / 2 + size * across, height / 2 - size * (b * Math.cos(pitch) + away * Math.sin(pitch)), away * Math.cos(pitch) - b * Math.sin(pitch)];
}

function line(pen, from, to) {
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0], to[1]);
  pen.stroke();
}

// Names may be long, so the canvas has only a letter for each axis, and the list below it has the rest.
function drawAxes(pen, view, at, colour) {
  Object.assign(pen, { strokeStyle: colour("--pale"), fillStyle: colour("--soft"), font: "13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  if (state.solid) {
    for (let corner = 0; corner < 8; corner++) {
      const from = [0, 1, 2].map((bit) => 1000 * ((corner >> bit) & 1));
      for (const axis of [0, 1, 2]) line(pen, at(from), at(from.with(axis, 1000)));
    }
    for (const axis of [0, 1, 2]) if (view.axes[axis][0]) pen.fillText("ABC"[axis], ...at([-50, -50, -50].with(axis, 700)).slice(0, 2));
  }
  const directions = state.solid ? ["A", "B", "C"] : ["Left to right", "Bottom to top"];
  byId("axes").replaceChildren(...view.axes.filter(([name]) => name).map(([name, span], axis) => {
    const item = document.createElement("li"), isolated = document.createElement("bdi");
    isolated.textContent = name;
    item.append(`${directions[axis]}: `, isolated, span);
    return item;
  }));
}

// The free place nearest to a point, along a spiral.
function freePlace([x, y], taken, width, height) {
  for (let step = 0; step < 3000; step++) {
    const spot = [x + 5 * Math.sqrt(step) * Math.cos(2.4 * step), y + 5 * Math.sqrt(step) * Math.sin(2.4 * step)];
    const isInside = Math.min(spot[0], spot[1], width - spot[0], height - spot[1]) > BADGE / 2;
    if (isInside && taken.every(([a, b]) => Math.max(Math.abs(a - spot[0]), Math.abs(b - spot[1])) >= BADGE)) return spot;
  }
  return null;
}

function drawBadges(pen, view, level, at, width, height) {
  const taken = [];
  byId("badges").childNodes.forEach((badge, segment) => {
    const anchor = view.points[view.anchors[state.k][segment]];
    const isWanted = anchor && level.numbers.length > 1 && (taken.length < scene.most_badges || segment === state.chosen);
    const spot = isWanted && freePlace([at(anchor)[0] + BESIDE, at(anchor)[1] - BESIDE], taken, width, height);
    badge.hidden = !spot;
    if (!spot) return;
    taken.push(spot);
    line(pen, at(anchor), spot);
    Object.assign(badge.style, { left: `${spot[0]}px`, top: `${spot[1]}px` });
  });
}

function draw() {
  const level = scene.levels[state.k], view = state.solid ? scene.solid : scene.flat;
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  const at = (point) => place(point, width, height), styles = getComputedStyle(canvas), colour = (name) => styles.getPropertyValue(name);
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawAxes(pen, view, at, colour);
  dots = view.points.flatMap((point, row) => (point ? [[...at(point), level.labels[row]]] : []));
  dots.sort((a, b) => (a[3] === state.chosen) - (b[3] === state.chosen) || b[2] - a[2]);
  const radius = Math.min(5, Math.max(1.8, Math.sqrt((width * height) / dots.length) / 7));
  for (const [x, y, , segment] of dots) {
    pen.globalAlpha = state.chosen === null || segment === state.chosen ? 0.8 : 0.12;
    pen.fillStyle = level.colours[segment] ?? colour("--ink");
    if (segment < 0) pen.fillText("\u00d7", x, y);
    pen.beginPath();
    pen.arc(x, y, segment < 0 ? 0 : radius, 0, 7);
    pen.fill();
  }
  Object.assign(pen, { globalAlpha: 1, strokeStyle: colour("--ink") });
  drawBadges(pen, view, level, at, width, height);
  canvas.classList.toggle("turnable", state.solid);
  byId("depth").setAttribute("aria-pressed", state.solid);
  byId("hint").textContent = [
    state.solid && "Drag, or use the arrow keys, to turn it.",
    level.labels.includes(-1) && "Crosses are rows that fit nowhere.",
    view.remark,
  ].filter(Boolean).join(" ");
}

function highlight(segment) {
  state.chosen = segment === state.chosen ? null : segment;
  for (const element of all("[data-segment]")) {
    const isChosen = Number(element.dataset.segment) === state.chosen;
    element.classList.toggle("chosen", isChosen);
    (element.matches("button") ? element : element.querySelector("button"))?.setAttribute("aria-pressed", isChosen);
  }
  draw();
}

function show(k) {
  state.k = k;
  for (const button of all("#choices [data-k]")) button.setAttribute("aria-pressed", Number(button.dataset.k) === k);
  for (const section of all("[data-level]")) section.hidden = Number(section.dataset.level) !== k;
  const section = document.querySelector(`[data-level="${k}"]`);
  byId("trying").hidden = k === scene.recommended;
  byId("trying").firstElementChild.textContent = section.dataset.showing;
  byId("badges").replaceChildren(...[...section.querySelectorAll(".hmk-card")].map((card, segment) => {
    const model = card.querySelector(".hmk-badge"), badge = document.createElement("button");
    Object.assign(badge, { type: "button", className: model.className, textContent: model.textContent, title: card.querySelector(".hmk-name").textContent });
    badge.style.cssText = model.style.cssText;
    badge.dataset.segment = segment;
    return badge;
  }));
  highlight(null);
}

function turn(across, up) {
  state.yaw -= across;
  state.pitch = Math.max(-1.5, Math.min(1.5, state.pitch + up));
  draw();
}

document.addEventListener("click", (event) => {
  const segment = event.target.closest("[data-segment]"), choice = event.target.closest("[data-k]");
  if (segment) highlight(Number(segment.dataset.segment));
  if (!choice) return;
  const before = choice.getBoundingClientRect().top;
  show(Number(choice.dataset.k));
  if (choice.closest("#choices")) scrollBy(0, choice.getBoundingClientRect().top - before); // the cards above have changed height
});
byId("depth").hidden = !scene.solid;
byId("depth").onclick = () => {
  state.solid = !state.solid;
  draw();
  if (state.solid) canvas.focus({ preventScroll: true });
};
canvas.onkeydown = (event) => {
  const step = { ArrowLeft: [-TURN, 0], ArrowRight: [TURN, 0], ArrowUp: [0, -TURN], ArrowDown: [0, TURN] }[event.key];
  if (!step || !state.solid) return;
  event.preventDefault();
  turn(...step);
};
let grip = null, hasTurned = false;
canvas.onpointerdown = (event) => {
  [grip, hasTurned] = [event, false];
  canvas.setPointerCapture(event.pointerId);
};
canvas.onlostpointercapture = () => { grip = null; };
canvas.onpointermove = (event) => {
  if (!grip || !state.solid) return;
  turn((event.clientX - grip.clientX) / 120, (event.clientY - grip.clientY) / 120);
  [grip, hasTurned] = [event, true];
};
canvas.onclick = (event) => {
  const dot = dots.findLast(([x, y, , segment]) => segment >= 0 && Math.hypot(x - event.offsetX, y - event.offsetY) < 8);
  if (!hasTurned) highlight(dot ? dot[3] : null);
};
new ResizeObserver(draw).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").onchange = draw;
addEventListener("beforeprint", () => all("details").forEach((details) => { details.open = true; }));
show(state.k);
