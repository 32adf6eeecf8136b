"use strict";
const INK = "#1f2933", SOFT = "#5c6875", FAINT = "#dde2e7", ACCENT = "#0072b2", PALE = "#b4bec8";
const byId = (id) => document.getElementById(id);
const numbers = JSON.parse(byId("numbers").textContent);
const state = { k: numbers.k, solid: false, yaw: 0.6, pitch: 0.35 };

function add(svg, tag, attributes, text = "") {
  const element = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  svg.append(element);
}

// Draws the axes of a chart against k or the clusters' numbers, and returns its two scales.
function frame(svg, lastK, top, step, format, name = "k", first = 1) {
  svg.setAttribute("viewBox", "0 0 330 220");
  const x = (k) => 40 + ((k - 0.5) / lastK) * 284, y = (value) => 184 - (value / top) * 172;
  for (let value = 0; value <= top + 1e-9; value += step) {
    add(svg, "line", { x1: 40, x2: 324, y1: y(value), y2: y(value), stroke: FAINT });
    add(svg, "text", { x: 35, y: y(value) + 4, "text-anchor": "end" }, format(value));
  }
  const every = [1, 2, 5, 10, 20, 50, 200].find((n) => lastK / n <= 12);
  for (let k = first * every; k < lastK + first; k += every) {
    add(svg, "text", { x: x(k + 1 - first), y: 200, "text-anchor": "middle" }, k);
  }
  add(svg, "text", { x: 182, y: 216, "text-anchor": "middle" }, name);
  return [x, y];
}

function curve(svg, [x, y], values, dashed) {
  const entries = Object.entries(values), points = entries.map(([k, value]) => `${x(k)},${y(value)}`).join(" ");
  const look = dashed ? { stroke: SOFT, "stroke-dasharray": "5 4" } : { stroke: INK, "stroke-width": 1.6 };
  add(svg, "polyline", { points, fill: "none", ...look });
  if (!dashed && entries.length < 40) for (const [k, v] of entries) add(svg, "circle", { cx: x(k), cy: y(v), r: 2.4, fill: INK });
}

function drawEvidence() {
  const percent = (value) => `${Math.round(100 * value)}%`, last = (values) => Math.max(...Object.keys(values));
  const likely = Object.entries(numbers.probabilities);
  const lastK = Math.max(8, numbers.k + 3, ...likely.filter(([, share]) => share > 0.02).map(([k]) => +k + 1));
  const bars = byId("probabilities"), [x, y] = frame(bars, lastK, 1, 0.25, percent), width = 230 / lastK;
  for (const [k, share] of likely.filter(([k]) => k <= lastK)) {
    const fill = +k === numbers.k ? ACCENT : PALE;
    add(bars, "rect", { x: x(k) - width / 2, y: y(share), width, height: y(0) - y(share), fill });
  }
  const valleys = byId("valleys"), count = Math.max(2, numbers.valleys.length);
  const [across, up] = frame(valleys, count, 1, 0.25, percent, "cluster", 0), thickness = Math.min(60, 230 / count);
  numbers.valleys.forEach(([depth, isClear], cluster) => {
    const top = up(Math.max(depth, 0.01)), fill = isClear ? numbers.levels[numbers.k].colours[cluster] : PALE;
    add(valleys, "rect", { x: across(cluster + 1) - thickness / 2, y: top, width: thickness, height: up(0) - top, fill });
  });
  const elbow = byId("elbow"), shares = frame(elbow, last(numbers.elbow), 1, 0.25, percent);
  curve(elbow, shares, numbers.structureless, true);
  curve(elbow, shares, numbers.elbow, false);
}

// One group has no silhouette, so show its rows along the picture's first axis instead.
function drawSpread(svg, level) {
  const places = numbers.flat.points.filter((point, row) => point && level.labels[row] >= 0).map((point) => point[0]);
  const counts = new Array(Math.min(34, Math.ceil(Math.sqrt(places.length)))).fill(0), width = 340 / counts.length;
  for (const at of places) counts[Math.max(0, Math.min(counts.length - 1, Math.floor((at * counts.length) / 1000)))]++;
  counts.forEach((count, bin) => {
    const height = (350 * count) / Math.max(1, ...counts);
    add(svg, "rect", { x: bin * width, y: 370 - height, width: width - 1, height, fill: level.colours[0] });
  });
  add(svg, "text", { x: 170, y: 392, "text-anchor": "middle" }, numbers.flat.names[0]);
  byId("fit").textContent = "Rows counted from left to right. Clusters along this axis would show as separate humps.";
}

function drawSilhouettes(level) {
  const svg = byId("silhouettes");
  svg.replaceChildren();
  svg.setAttribute("viewBox", "0 0 340 400");
  byId("fitting").textContent = level.silhouettes ? "How well each row fits its cluster" : "How the rows spread";
  if (!level.silhouettes) return drawSpread(svg, level);
  const left = Math.min(-0.1, ...level.silhouettes.flat()), x = (value) => 8 + ((value - left) / (1 - left)) * 322;
  const whole = level.sizes.reduce((a, b) => a + b), gap = 30 / Math.max(level.sizes.length, 6);
  let top = 4;
  level.silhouettes.forEach((values, cluster) => {
    const height = (340 * level.sizes[cluster]) / whole;
    const edge = values.map((value, at) => `${x(value)},${top + (height * at) / (values.length - 1)}`);
    add(svg, "polygon", { points: `${x(0)},${top} ${edge.join(" ")} ${x(0)},${top + height}`, fill: level.colours[cluster] });
    if (height > 11) add(svg, "text", { x: 4, y: top + height / 2 + 4 }, cluster);
    top += height + gap;
  });
  add(svg, "line", { x1: x(level.mean), x2: x(level.mean), y1: 0, y2: 378, stroke: INK, "stroke-dasharray": "5 4" });
  for (const value of [0, 0.5, 1]) add(svg, "text", { x: x(value), y: 394, "text-anchor": "middle" }, value);
  byId("fit").textContent = `Silhouettes, with their mean of ${level.mean.toFixed(2)} dashed. ` +
    "Near 1, a row is far closer to its own cluster than to the next. They suit round clusters only.";
}

// From a row's coordinates, each 0 to 1000, to [x, y, depth] on the canvas.
function place(point, row) {
  if (!state.solid) return [110 + 0.97 * point[0], 765 - 0.72 * (point[1] ?? (row * 618.034) % 1000), 0];
  const [a, b, c] = point.map((value) => value - 500), { yaw, pitch } = state;
  const across = a * Math.cos(yaw) + c * Math.sin(yaw), away = c * Math.cos(yaw) - a * Math.sin(yaw);
  return [560 + 0.52 * across, 440 - 0.52 * (b * Math.cos(pitch) + away * Math.sin(pitch)), away * Math.cos(pitch) - b * Math.sin(pitch)];
}

function drawAxes(pen, view) {
  const stroke = (from, to) => { pen.beginPath(); pen.moveTo(from[0], from[1]); pen.lineTo(to[0], to[1]); pen.stroke(); };
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  Object.assign(pen, { strokeStyle: FAINT, fillStyle: SOFT, lineWidth: 2, textAlign: "center", textBaseline: "middle" });
  pen.font = `${Math.min(38, Math.max(22, 13000 / pen.canvas.clientWidth))}px system-ui, sans-serif`;
  if (state.solid) {
    for (let corner = 0; corner < 8; corner++) for (let axis = 0; axis < 3; axis++) {
      const from = [0, 1, 2].map((bit) => 1000 * ((corner >> bit) & 1)), to = from.map((v, at) => (at === axis ? 1000 : v));
      stroke(place(from), place(to));
    }
    view.names.forEach((name, axis) => pen.fillText(name, ...place([0, 1, 2].map((at) => (at === axis ? 600 : -60))).slice(0, 2)));
    return;
  }
  stroke([66, 800], [1118, 800]);
  stroke([66, 800], [66, 4]);
  view.names.forEach((name, axis) => {
    const half = axis ? 360 : 485;
    pen.save();
    if (axis) { pen.translate(36, 405); pen.rotate(-Math.PI / 2); } else pen.translate(595, 834);
    pen.fillText(name, 0, 0, 1.5 * half);
    view.ends?.[axis].forEach((value, end) => pen.fillText(number(value), end ? half : -half, 0, 76));
    pen.restore();
  });
}

function drawScatter(level) {
  const canvas = byId("scatter"), pen = canvas.getContext("2d"), view = state.solid ? numbers.solid : numbers.flat;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  drawAxes(pen, view);
  const rows = view.points.flatMap((point, row) => (point ? [[...place(point, row), level.labels[row]]] : []));
  const radius = Math.min(9, Math.max(3.2, 130 / Math.sqrt(rows.length))), sums = level.sizes.map(() => [0, 0, 0]);
  const disc = (x, y, size) => { pen.beginPath(); pen.arc(x, y, size, 0, 7); pen.fill(); };
  pen.globalAlpha = 0.75;
  for (const [x, y, , label] of rows.sort((a, b) => b[2] - a[2])) {
    pen.fillStyle = level.colours[label] ?? INK;
    if (label < 0) { pen.fillText("\u00d7", x, y); continue; }
    disc(x, y, radius);
    sums[label] = [sums[label][0] + x, sums[label][1] + y, sums[label][2] + 1];
  }
  pen.globalAlpha = 1;
  pen.font = `bold ${sums.length > 15 ? 16 : 26}px system-ui, sans-serif`;
  if (sums.length > 1) sums.forEach(([x, y, count], cluster) => {
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: level.colours[cluster], lineWidth: 4 });
    if (sums.length <= 15) { disc(x / count, y / count, 21); pen.stroke(); }
    pen.fillStyle = INK;
    pen.fillText(cluster, x / count, y / count + 1);
  });
  canvas.classList.toggle("turnable", state.solid);
  byId("hint").textContent = (state.solid ? "Drag to turn. " : "") + (level.labels.includes(-1) ? "Crosses are outliers. " : "") +
    (view.ends ? "" : "Each axis mixes the columns, to show as much as can be seen.");
}

function show() {
  for (const button of document.querySelectorAll("[data-k]")) button.setAttribute("aria-pressed", +button.dataset.k === state.k);
  for (const table of document.querySelectorAll("[data-level]")) table.hidden = +table.dataset.level !== state.k;
  byId("depth").setAttribute("aria-pressed", state.solid);
  drawSilhouettes(numbers.levels[state.k]);
  drawScatter(numbers.levels[state.k]);
}

for (const button of document.querySelectorAll("[data-k]")) button.onclick = () => { state.k = +button.dataset.k; show(); };
byId("depth").hidden = numbers.solid.names.length < 3;
byId("depth").onclick = () => { state.solid = !state.solid; show(); };
let grip = null;
byId("scatter").onpointerdown = (event) => { grip = event; event.target.setPointerCapture(event.pointerId); };
byId("scatter").onlostpointercapture = () => { grip = null; };
byId("scatter").onpointermove = (event) => {
  if (!grip || !state.solid) return;
  state.yaw -= (event.clientX - grip.clientX) / 120;
  state.pitch = Math.max(-1.5, Math.min(1.5, state.pitch + (event.clientY - grip.clientY) / 120));
  grip = event;
  drawScatter(numbers.levels[state.k]);
};
drawEvidence();
show();
