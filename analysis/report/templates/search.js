// Steps through a search, and marks an exercise. All text goes in as text, never as HTML.
const KEYS = { ArrowLeft: "back", ArrowRight: "next", PageUp: "back", PageDown: "next", Home: "start", End: "end" };
const TICK_BOX = 24; // pixels, the least that a finger needs
const SMALLEST_SCALE = 0.8; // below which a tree scrolls, and shrinks no more
const part = (selector) => document.querySelector(selector);
const passes = JSON.parse(part("script[type='application/json']").textContent);
const steps = passes.flatMap((pass, number) => pass.steps.map((step) => ({ ...step, pass: number })));
const drawings = [...document.querySelectorAll("#stepper svg")];
const isVisit = (step) => step.is_visit;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
let at = 0;

for (const drawing of document.querySelectorAll(".tree svg")) {
  const { width, height } = drawing.viewBox.baseVal, scale = drawing.closest("#exercise") ? 1 : SMALLEST_SCALE;
  Object.assign(drawing.style, { minWidth: `${scale * width}px`, minHeight: `${scale * height}px` });
}
// A tree that was written out shows its leaves from the start, as a textbook's figure does.
for (const value of document.querySelectorAll("#stepper .value")) {
  value.dataset.given = part("#stepper").dataset.leaves && value.hasAttribute("text-anchor") ? value.textContent : "";
}

function scrollTo(element, frame) {
  const inner = element.getBoundingClientRect(), outer = frame.getBoundingClientRect();
  if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.left - outer.left - outer.width / 3;
  if (inner.top < outer.top || inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - outer.height / 3;
}

function showTree(step) {
  const drawing = drawings[step.pass], states = new Map(), latest = new Map();
  for (const earlier of steps.slice(0, at + 1).filter((other) => other.pass === step.pass)) {
    states.set(earlier.node, earlier.kind === "leaf" || earlier.kind === "return" ? "closed" : "open");
    latest.set(earlier.node, earlier);
    for (const node of earlier.unvisited) states.set(node, "unvisited");
  }
  states.set(step.node, "open");
  for (const other of drawings) other.classList.toggle("other", other !== drawing);
  drawing.classList.toggle("done", steps[at + 1]?.pass !== step.pass);
  for (const shape of drawing.querySelectorAll("[data-node], [data-edge]")) {
    const node = Number(shape.dataset.node ?? shape.dataset.edge), last = latest.get(node);
    shape.dataset.state = states.get(node) ?? "waiting";
    shape.classList.toggle("current", node === step.node);
    const value = shape.querySelector(".value"), window = shape.querySelector(".window");
    if (value) value.textContent = last?.caption ?? value.dataset.given;
    if (window && last) window.textContent = last.window.join(" ");
  }
  scrollTo(drawing.querySelector(".current .shape"), drawing.parentElement);
}

function show(wanted) {
  at = Math.max(0, Math.min(wanted, steps.length - 1));
  const step = steps[at], visits = steps.slice(0, at + 1).filter(isVisit);
  part("#stepper").dataset.step = part("[type=range]").value = at;
  part("#count").textContent = `Step ${at + 1} of ${steps.length} · ${plural(visits.length, "node")} so far`;
  part("#sentence").textContent = step.sentence;
  const facts = [...step.window, `${step.kind === "leaf" ? "value" : step.level === "CHANCE" ? "sum" : "best"}=${step.best || "none yet"}`];
  part("#state").replaceChildren(make("b", { textContent: `${step.level} at ${passes[step.pass].paths[step.node]}` }),
    make("br"), facts.map((fact) => fact.replace("=", " = ")).join(", "));
  const lines = [...part("#code").children];
  lines.forEach((line, place) => line.classList.toggle("running", step.lines.includes(place)));
  if (step.lines.length) scrollTo(lines[step.lines[0]], part("#code"));
  part("#outside").hidden = step.node > 0 || passes[0].steps[0].lines.length > 0;
  [...part("#passes").children].forEach((item, number) => {
    const nodes = visits.filter((visit) => visit.pass === number).length;
    const isDone = steps.findLastIndex((other) => other.pass === number) <= at;
    item.firstChild.textContent = isDone ? passes[number].heading : `${passes[number].heading.split(":")[0]}: ${plural(nodes, "node")} so far`;
    item.toggleAttribute("aria-current", number === step.pass);
  });
  showTree(step);
}

// Put a field in each box of the blank tree, and a tick box on each move.
function addFields(drawing, paths, canCut) {
  const place = (field, x, y, width, height) => {
    const frame = document.createElementNS(drawing.namespaceURI, "foreignObject");
    for (const [name, value] of Object.entries({ x, y, width, height })) frame.setAttribute(name, value);
    frame.append(field);
    drawing.append(frame);
  };
  paths.forEach((path, node) => {
    const edge = drawing.querySelector(`line[data-edge="${node}"]`), box = drawing.querySelector(`[data-node="${node}"] .answer`);
    if (edge && canCut) {
      const along = (axis) => 0.36 * edge[`${axis}1`].baseVal.value + 0.64 * edge[`${axis}2`].baseVal.value - TICK_BOX / 2;
      place(make("input", { type: "checkbox", id: `cut-${node}`, ariaLabel: `Move ${path} is cut off` }), along("x"), along("y"), TICK_BOX, TICK_BOX);
    }
    if (box) place(make("input", { id: `value-${node}`, ariaLabel: `Value at ${path}`, autocomplete: "off" }),
      ...["x", "y", "width", "height"].map((name) => box.getAttribute(name)));
  });
}

// An answer may leave its sign of a bound out, but not have the wrong one.
function isSameValue(typed, step) {
  const plain = typed.toLowerCase().replace(/[−–]/g, "-").replace(",", ".").replace(/\s+/g, " ").trim();
  const [, sign, text] = plain.match(/^([≤≥<>=]*) ?(.*)$/);
  const meant = { "<=": "≤", "=<": "≤", ">=": "≥", "=>": "≥" }[sign] ?? sign;
  if (meant && meant !== (step.caption.match(/^[≤≥]/)?.[0] ?? "=")) return false;
  const [above, below = 1] = text.split("/"), answer = Number(step.best);
  const leeway = Number.isInteger(answer * 100) ? 1e-9 : 0.00501; // an average may be rounded
  return text === step.best || (text !== "" && Math.abs(above / below - answer) <= leeway);
}

// Return the field that first goes against this step, and what to say of it.
function faultIn(step, paths) {
  const value = part(`#value-${step.node}`), where = paths[step.node];
  if (isVisit(step) && part(`#cut-${step.node}`)?.checked) {
    return [part(`#cut-${step.node}`), `Move ${where} is not cut off.`];
  }
  for (const node of step.cut.filter((id) => !part(`#cut-${id}`).checked)) {
    return [part(`#cut-${node}`), `Move ${paths[node]} is cut off. ${step.sentence}`];
  }
  for (const node of step.unvisited.filter((id) => part(`#value-${id}`)?.value.trim())) {
    return [part(`#value-${node}`), `The search never visits ${paths[node]}, so that box stays empty.`];
  }
  if (step.kind === "return" && !isSameValue(value.value, step)) {
    return [value, value.value.trim() ? `At ${where}, ${step.sentence}` : `The box at ${where} is still empty.`];
  }
  return null;
}

function withdrawVerdict() {
  part(".wrong")?.classList.remove("wrong");
  part("#verdict").textContent = "";
  part("#reveal").hidden = true;
}

// The answers outlive a reload. Each tree has its own, and a browser may refuse to keep any.
function keepAnswers(form) {
  const fields = [...form.querySelectorAll("input")], key = `plylab ${part("#exercise svg").textContent}`;
  const answerIn = (field) => field.type === "checkbox" ? "checked" : "value";
  form.oninput = () => {
    withdrawVerdict();
    try { localStorage.setItem(key, JSON.stringify(fields.map((field) => field[answerIn(field)]))); } catch {}
  };
  try {
    JSON.parse(localStorage.getItem(key) ?? "[]").forEach((answer, place) => fields[place][answerIn(fields[place])] = answer);
  } catch {}
}

function check(submission) {
  submission.preventDefault();
  withdrawVerdict();
  const first = steps.findIndex((step) => faultIn(step, passes[0].paths));
  part("#verdict").dataset.step = first;
  part("#verdict").textContent = "All right: every value and every cut-off.";
  part("#reveal").hidden = false;
  part("#reveal").onclick = () => {
    part("#stepper").hidden = false;
    show(first);
    part("#stepper").scrollIntoView();
  };
  if (first < 0) return;
  const [field, why] = faultIn(steps[first], passes[0].paths);
  part("#verdict").textContent = `Step ${first + 1} of ${steps.length} is the first that is not right. ${why}`;
  field.classList.add("wrong");
  scrollTo(field, part("#exercise .tree"));
}

const actions = { start: () => show(0), back: () => show(at - 1), next: () => show(at + 1), end: () => show(Infinity) };
for (const button of document.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
Object.assign(part("[type=range]"), { max: steps.length - 1, oninput: (change) => show(Number(change.target.value)) });
document.addEventListener("keydown", (press) => {
  const isTaken = press.altKey || press.ctrlKey || press.metaKey || (press.target.matches("input") && !press.key.startsWith("Page"));
  if (KEYS[press.key] && !isTaken && !part("#stepper").hidden) {
    press.preventDefault();
    actions[KEYS[press.key]]();
  }
});
passes.forEach((_, number) => {
  const button = make("button", { type: "button", onclick: () => show(steps.findIndex((step) => step.pass === number)) });
  part("#passes").appendChild(make("li")).append(button);
});
part("#passes").hidden = passes.length < 2;
if (part("#exercise")) {
  addFields(part("#exercise svg"), passes[0].paths, steps.some((step) => step.window.length || step.cut.length));
  keepAnswers(part("#exercise"));
  part("#exercise").onsubmit = check;
}
show(0);
