// Steps through games. All text goes in as text, never as HTML: a run may come from anyone.
const SVG = "http://www.w3.org/2000/svg";
const WIDTH = 440, HEIGHT = 150, LEFT = 52, RIGHT = 10, TOP = 24, BOTTOM = 32;
const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "start", End: "end", " ": "play" };
const AUTOPLAY_MS = 600;
// The selector after the black pawn keeps it from being drawn as an emoji.
const PIECES = { K: "♔", Q: "♕", R: "♖", B: "♗", N: "♘", P: "♙", k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\uFE0E" };

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

function position(game, ply) {
  const frame = game.frames[ply], board = game.board;
  if (!board) {
    const path = game.turns.slice(0, ply).map((turn) => turn.move).join("/") || "the start";
    return frame ? html("pre", {}, frame) : html("p", { class: "note" }, `Position: ${path}`);
  }
  const cell = (mark, row, col) => {
    const sideMark = PIECES[mark] ? (mark === mark.toUpperCase() ? "K" : "k") : mark;
    const owner = game.players.find((player) => player.mark === sideMark)?.side ?? "";
    const isLast = frame.last?.[0] === row && frame.last?.[1] === col;
    const kind = mark === "#" ? "blocked" : `${owner} ${isLast ? "last" : ""}`;
    const shade = game.players[0].mark.toUpperCase() === "K" && (row + col) % 2 ? " dark" : "";
    return html("td", { class: kind + shade }, PIECES[mark] ?? ("XO".includes(mark) ? mark : ""));
  };
  const rows = frame.rows.map((marks, row) =>
    html("tr", {}, html("th", {}, board.rows[row]), ...[...marks].map((mark, col) => cell(mark, row, col))));
  const names = html("tr", {}, html("th", {}), ...board.columns.map((name) => html("th", {}, name)));
  const side = Math.min(3.6, 16 / Math.max(board.columns.length, board.rows.length));
  return html("table", { class: "board", style: `--cell: ${Math.max(side, 1.2)}rem` }, ...rows, names);
}

function status(game, ply) {
  const turn = game.turns[ply - 1], lines = [];
  const what = { opening: "the opening has", dice: "the dice give" }[turn?.side] ?? `the ${turn?.side} plays`;
  lines.push(html("p", {}, html("b", { class: turn?.side ?? "" },
    turn ? `Ply ${ply} of ${game.turns.length}: ${what} ${turn.move}` : "The start")));
  if (turn?.facts.length) lines.push(html("p", {}, turn.facts.map((fact) => fact.join(" ")).join(" · ")));
  if (turn?.mistake) lines.push(html("p", { class: "mistake" }, `A mistake: it ${turn.mistake}.`));
  if (ply === game.turns.length) lines.push(html("p", {}, html("b", {}, game.result)));
  if (turn?.why) lines.push(html("p", { class: "note" }, "Why? ", html("code", {}, turn.why)));
  return lines;
}

// A scale is a title, each turn's height from 0 to 1 (or null), and the heights to label.
function valueScale(turns) {
  const reach = Math.max(0, ...turns.map((turn) => Math.abs(turn.value ?? 0))) || 1;
  const label = Number(reach.toPrecision(3));
  return {
    title: "Value, from the agent's view",
    height: (turn) => turn.proof ? Number(turn.proof === "win") : turn.value == null ? null : 0.5 + 0.32 * turn.value / reach,
    ticks: [[1, "win"], [0.82, label], [0.5, 0], [0.18, -label], [0, "loss"]],
  };
}

function depthScale(turns) {
  const deepest = 2 * Math.ceil(Math.max(1, ...turns.map((turn) => turn.depth ?? 0)) / 2);
  return {
    title: "Depth (plies)",
    height: (turn) => turn.depth == null ? null : turn.depth / deepest,
    ticks: [[1, deepest], [0.5, deepest / 2], [0, 0]],
  };
}

function drawChart(chart, turns, scale, ply) {
  const x = (at) => LEFT + (WIDTH - LEFT - RIGHT) * at / Math.max(turns.length, 1);
  const y = (height) => HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * height;
  const shapes = [svg("text", { x: LEFT, y: 12, "font-weight": 600 }, scale.title)];
  for (const [height, label] of scale.ticks) {
    shapes.push(svg("line", { class: "rule", x1: LEFT, x2: WIDTH - RIGHT, y1: y(height), y2: y(height) }),
      svg("text", { x: LEFT - 6, y: y(height) + 4, "text-anchor": "end" }, label));
  }
  for (let at = 0; at <= turns.length; at += Math.ceil(turns.length / 10) || 1) {
    shapes.push(svg("text", { x: x(at), y: y(0) + 17, "text-anchor": "middle" }, at));
  }
  shapes.push(svg("text", { x: WIDTH - RIGHT, y: HEIGHT - 3, "text-anchor": "end" }, "ply"),
    svg("line", { class: "cursor", x1: x(ply), x2: x(ply), y1: y(0) + 4, y2: y(1) - 4 }));
  for (const side of ["agent", "opponent"]) {
    const points = turns.flatMap((turn, index) => turn.side === side && scale.height(turn) != null
      ? [{ cx: x(index + 1), cy: y(scale.height(turn)), wrong: turn.mistake }] : []);
    shapes.push(svg("g", { class: side },
      svg("polyline", { points: points.map(({ cx, cy }) => `${cx},${cy}`).join(" "), "stroke-dasharray": side === "agent" ? "none" : "4 2" }),
      ...points.map(({ cx, cy }) => svg("circle", { cx, cy, r: 2.5 })),
      ...points.filter((point) => point.wrong).map(({ cx, cy }) => svg("circle", { class: "mistake", cx, cy, r: 6 }))));
  }
  fill(chart, { viewBox: `0 0 ${WIDTH} ${HEIGHT}` }, []).replaceChildren(...shapes);
}

function start(viewer) {
  const part = (selector) => viewer.querySelector(selector);
  const games = JSON.parse(part("script").textContent), charts = viewer.querySelectorAll("svg");
  let game, ply, timer = null;

  function show(wanted) {
    ply = Math.max(0, Math.min(wanted, game.turns.length));
    viewer.dataset.ply = ply;
    part(".position").replaceChildren(position(game, ply));
    part(".status").replaceChildren(...status(game, ply));
    charts[0].parentElement.hidden = game.turns.every((turn) => turn.depth == null);
    drawChart(charts[0], game.turns, valueScale(game.turns), ply);
    drawChart(charts[1], game.turns, depthScale(game.turns), ply);
    [...part(".moves").children].forEach((button, index) => button.toggleAttribute("aria-current", index + 1 === ply));
    if (ply === game.turns.length) pause();
  }
  function pause() {
    clearInterval(timer);
    timer = null;
    part("[data-do=play]").textContent = "Play";
  }
  function go(wanted) {
    pause();
    show(wanted);
  }
  function play() {
    if (timer) return pause();
    timer = setInterval(() => show(ply + 1), AUTOPLAY_MS);
    part("[data-do=play]").textContent = "Pause";
    show(ply === game.turns.length ? 0 : ply + 1);
  }
  function choose(index) {
    game = games[index];
    part(".players").replaceChildren(...game.players.map((player) =>
      html("li", {}, html("b", { class: player.side }, `${player.mark} ${player.side}: `), player.text)));
    part(".moves").replaceChildren(...game.turns.map((turn, index) => {
      const button = html("button", { type: "button", class: turn.side }, turn.move + (turn.mistake ? "??" : ""));
      button.onclick = () => go(index + 1);
      return button;
    }));
    go(game.starts_at_end ? Infinity : 0);
  }

  const actions = { start: () => go(0), back: () => go(ply - 1), play, next: () => go(ply + 1), end: () => go(Infinity) };
  for (const button of viewer.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
  for (const chart of charts) {
    chart.onclick = (click) => {
      const { x } = new DOMPoint(click.clientX, click.clientY).matrixTransform(chart.getScreenCTM().inverse());
      go(Math.round((x - LEFT) / (WIDTH - LEFT - RIGHT) * game.turns.length));
    };
  }
  // In a report there are several viewers, and the keys go to the one in focus.
  (document.body.classList.contains("replay") ? document : viewer).addEventListener("keydown", (press) => {
    const isTaken = press.altKey || press.ctrlKey || press.metaKey
      || (press.key === " " && press.target.matches("button, select"));
    if (KEYS[press.key] && !isTaken) {
      press.preventDefault();
      actions[KEYS[press.key]]();
    }
  });
  part("select").append(...games.map((game, index) => html("option", { value: index }, `${game.result} ${game.title}`)));
  part("select").hidden = games.length < 2;
  part("select").onchange = (change) => choose(change.target.value);
  choose(0);
}

document.querySelectorAll(".viewer").forEach(start);
