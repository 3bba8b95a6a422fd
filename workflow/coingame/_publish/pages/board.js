// The board, and the position that is looked up on it. Only the cells in view are ever drawn.
const [frame, board] = [byId("window"), byId("board")];
const scores = [...new Set([
  ...data.turns.flatMap((rows) => rows.map(([score]) => score)),
  ...(data.target ? [data.target.score] : []),
])].sort((a, b) => b - a);
const targetRow = scores.indexOf(data.target?.score);
const longest = (texts) => texts.reduce((most, text) => Math.max(most, String(text).length), 0);
const clamp = (number, low, high) => Math.max(Math.min(number, high), low);
const HEIGHT = 26;
const WIDTH = clamp(8 * longest(data.moves.map((move) => move.label ?? "")) + 12, data.target ? 36 : 48, 110);
const MARGIN = 8 * longest([scores[0], scores.at(-1), data.target?.label ?? "", "turn →"]) + 4;

let path = []; // The places of the game in play, up to the present one.
let selected;
let isRevealed; // Whether the selected position's best moves were asked for.
let size; // The rows and columns that fit.

function layOut() {
  const [extent, columns] = [byId("extent").style, data.turns.length];
  // Scroll bars take room, so the full extent is set before the room is measured.
  [extent.width, extent.height] = [`${MARGIN + columns * WIDTH}px`, `${(scores.length + 1) * HEIGHT}px`];
  frame.style.maxHeight = `${(scores.length + 2) * 1.5 * HEIGHT}px`;
  const { clientWidth, clientHeight } = frame;
  size = {
    rows: clamp(Math.floor(clientHeight / HEIGHT) - 1, 1, scores.length),
    columns: clamp(Math.floor((clientWidth - MARGIN) / WIDTH), 1, columns),
  };
  extent.width = `${clientWidth + (columns - size.columns) * WIDTH}px`;
  extent.height = `${clientHeight + (scores.length - size.rows) * HEIGHT}px`;
  board.style.cssText = `width: ${clientWidth}px; height: ${clientHeight}px;
    --height: ${HEIGHT}px; --margin: ${MARGIN}px`;
  board.replaceChildren();
  for (let row = 0; row <= size.rows; row++) {
    const line = board.insertRow();
    for (let column = 0; column <= size.columns; column++) add(line, row && column ? "td" : "th");
  }
}

const firstRow = () => clamp(Math.round(frame.scrollTop / HEIGHT), 0, scores.length - size.rows);
const firstColumn = () => clamp(Math.round(frame.scrollLeft / WIDTH), 0, data.turns.length - size.columns);

function draw() {
  const [[heading, ...lines], top, left] = [board.rows, firstRow(), firstColumn()];
  [...heading.cells].forEach((cell, column) => {
    cell.textContent = !column ? "turn →" : left + column > lastTurn ? "end" : left + column;
  });
  // A target that is scrolled out of view takes over the nearest row.
  const targetLine = data.target && clamp(targetRow - top, 0, size.rows - 1);
  lines.forEach((line, index) => {
    const [isTarget, [label, ...cells]] = [index === targetLine, line.cells];
    const score = scores[isTarget ? targetRow : top + index];
    line.classList.toggle("target", isTarget);
    line.classList.toggle("pinned", isTarget && targetRow !== top + index);
    label.textContent = isTarget ? data.target.label : minus(score);
    cells.forEach((cell, column) => drawCell(cell, { turn: left + column + 1, score, state: selected.state }));
  });
}

function drawCell(cell, place) {
  const [position, isPassed] = [positionAt(place), path[place.turn - 1]?.score === place.score];
  Object.assign(cell.dataset, place);
  cell.textContent = position ? cellText(position, place) : byScore[place.turn - 1].has(place.score) ? "…" : "";
  cell.style.background = position ? tint(position.value) : "#fff";
  cell.classList.toggle("passed", isPassed);
  cell.classList.toggle("here", samePlace(place, path.at(-1)));
  cell.setAttribute("aria-selected", samePlace(place, selected));
}

function cellText({ value, moves, best, isOver }, { score }) {
  if (isOver) return data.target ? ending(score) : `=${minus(+value.toPrecision(3))}`;
  if (!byId("answers").checked) return "·";
  if (best.length === 1) return best[0].label;
  return best.length === moves.length ? "any" : `${best[0].label}*`;
}

function tint(value) {
  const [low, high] = data.range;
  const share = data.isChance ? 2 * value - 1 : (value - low) / (high - low || 1);
  return `hsl(${share > 0 ? 205 : 14} 70% ${100 - 30 * Math.abs(share)}%)`;
}

// Pan no further than leaves two cells around the place.
function panTo({ turn, score }) {
  const near = (first, index, count) => {
    const spare = Math.min(2, (count - 1) >> 1);
    return clamp(first, index - count + 1 + spare, index - spare);
  };
  const column = near(firstColumn(), turn - 1, size.columns);
  frame.scrollTo(column * WIDTH, near(firstRow(), scores.indexOf(score), size.rows) * HEIGHT);
}

function select(place, { reveal = true, pan = true, typed = false } = {}) {
  [selected, isRevealed] = [place, reveal];
  if (pan && byScore[place.turn - 1] && scores.includes(place.score)) panTo(place);
  byId("state").value = place.state;
  if (!typed) {
    byId("score").value = place.score;
    byId("turn").value = place.turn > lastTurn ? "" : place.turn;
  }
  show();
}

function show() {
  const position = positionAt(selected);
  const withAnswers = isRevealed || byId("answers").checked;
  byId("readout").textContent = readout(position, withAnswers);
  byId("every-move").hidden = !position || position.isOver || !withAnswers;
  byId("to-options").style.visibility = byId("every-move").hidden ? "hidden" : "";
  const { caption, tBodies: [body] } = byId("options");
  caption.textContent = `${placeWords(selected)}:`;
  body.replaceChildren();
  for (const move of position?.moves ?? []) {
    const row = body.insertRow();
    row.classList.toggle("best", move.isBest);
    const verdict = move.isBest ? "best" : shortfall(position, move);
    addMove(add(row, "td"), moveName(move), move);
    for (const text of [shown(move.value), verdict]) add(row, "td", text);
  }
  draw();
}

function readout(position, withAnswers) {
  const { turn, score } = selected;
  if (!byScore[turn - 1]) return `Give a turn from 1 to ${lastTurn}.`;
  if (!Number.isInteger(score)) return "Scores are whole numbers.";
  const place = placeWords(selected);
  if (!position) return `${place}: no game gets here. ${instead(selected)}`;
  const value = shown(position.value);
  if (position.isOver) return `${place}: ${data.target ? `a ${ending(score)}` : "game over"}, worth ${value}.`;
  return `${place}: value ${value}.${withAnswers ? ` Best move: ${bestMoves(position)}.` : ""}`;
}

function instead({ turn, score }) {
  const there = byScore[turn - 1];
  if (there.has(score)) {
    const states = [...there.get(score).keys()].map((state) => data.states[state]);
    return `Try ${data.stateName.toLowerCase()} ${states[0]}.`;
  }
  const [closest] = [...there.keys()].sort((a, b) => Math.abs(a - score) - Math.abs(b - score));
  return closest === undefined ? "Every game is over by then." : `The nearest score then is ${minus(closest)}.`;
}

// A target that is not a whole score has a row of its own, which stands for the score above it.
function pick({ target }) {
  const { turn, score } = target.dataset;
  if (turn) select(nearest({ turn: +turn, score: Math.ceil(score), state: selected.state }), { pan: false });
}

function steer(event) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = scores.filter(Number.isInteger);
  const score = rows[clamp(rows.indexOf(selected.score) + step[1], 0, rows.length - 1)];
  select(nearest({ ...selected, turn: clamp((selected.turn || 1) + step[0], 1, lastTurn + 1), score }));
  board.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
}

// What is typed is never corrected: it may be half of a position, with the other half to come.
function readFields({ target }) {
  const [turn, score] = [byId("turn").valueAsNumber, byId("score").valueAsNumber];
  const place = { turn: turn <= lastTurn ? turn : NaN, score, state: byId("state").selectedIndex };
  select(target === byId("state") ? place : nearest(place), { typed: true });
}

data.states.forEach((text, index) => (add(byId("state"), "option", text).value = index));
for (const name of ["turn", "score"]) byId(name).addEventListener("input", readFields);
byId("state").addEventListener("change", readFields);
byId("answers").addEventListener("change", () => select(selected, { reveal: false, pan: false, typed: true }));
board.addEventListener("click", pick);
frame.addEventListener("keydown", steer);
frame.addEventListener("scroll", draw);
addEventListener("resize", () => (layOut(), draw()));
