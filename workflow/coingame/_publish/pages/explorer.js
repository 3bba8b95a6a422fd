// One position is on show. The reader plays on from it, or goes to another. Nothing here solves:
// the page draws the random outcomes, and looks everything else up in the solver's data.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const lastTurn = data.turns.length - 1; // The data has one more, for the end of the game.
const hasCoins = data.pHeads !== null;
const byScore = data.turns.map((rows) => rows.reduce(
  (found, row) => found.set(row[0], (found.get(row[0]) ?? new Map()).set(row[1], row)),
  new Map(),
));
const scores = [...new Set(data.turns.flat().map(([score]) => score))].sort((a, b) => b - a);
let path; // The places that this game has been through. A place is {turn, score, state}.
let givenUp;

// Null if no game gets there.
function positionAt({ turn, score, state }) {
  const row = byScore[turn - 1]?.get(score)?.get(state);
  if (!row) return null;
  const [, , value, moveList, values, best] = row;
  const moves = data.moveLists[moveList].map((move, index) => (
    { ...data.moves[move], value: values[index], isBest: best.includes(index) }
  ));
  return { value, moves, best: best.map((index) => moves[index]), isOver: !moves.length };
}

const statesAt = ({ turn, score }) => [...(byScore[turn - 1]?.get(score)?.keys() ?? [])];
const clamp = (number, low, high) => Math.max(Math.min(number, high), low);
const minus = (number) => String(number).replace("-", "−");
const signed = (number) => (number > 0 ? `+${number}` : minus(number));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const moveName = ({ label }) => (hasCoins ? counted(label, "coin") : String(label));
const ending = (score) => (score > data.target ? "win" : score === data.target ? "draw" : "loss");

// Four decimals, unless they would hide how moves differ, or pass a chance off as a certainty.
function shown(value) {
  if (value && Math.abs(value) < 0.001) return value.toExponential(2).replaceAll("-", "−");
  return data.isChance && value < 1 && value >= 0.99995 ? ">0.9999" : minus(value.toFixed(4));
}

// Such as "+4 (60%), −4 (40%)". Coins need no telling.
const outcomeWords = ({ outcomes = [] }) => outcomes.map(([change, state, chance]) => {
  const next = data.stateName ? ` → ${data.states[state]}` : "";
  return `${signed(change)}${next} (${+(100 * chance).toPrecision(chance > 0.99 ? 8 : 4)}%)`;
}).join(", ");

function add(parent, tag, text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
}

function prompt(place, position) {
  const { turn, score, state } = place;
  if (!byScore[turn - 1] || !Number.isInteger(score)) return `Give a turn from 1 to ${lastTurn}, and a whole score.`;
  const when = turn > lastTurn ? "The end" : `Turn ${turn} of ${lastTurn}`;
  const where = `${when}, score ${minus(score)}${data.stateName ? `, ${data.stateName} ${data.states[state]}` : ""}`;
  const [other] = statesAt(place).map((number) => ` Try ${data.stateName} ${data.states[number]}.`);
  if (!position) return `${where}.\nNo game gets here.${other ?? ""}`;
  const goal = data.target === null ? "" : `End above ${minus(+data.target.toPrecision(6))} to win. `;
  if (!position.isOver) return `${where}: value ${shown(position.value)}.\n${goal}${hasCoins ? "How many coins?" : "Which move?"}`;
  const result = data.target === null ? "The game is over" : `That is a ${ending(score)}`;
  const cost = path.length > 1 ? ` Your moves were worth ${shown(givenUp)} less than the best ones, in all.` : "";
  return `${where}.\n${result}, worth ${shown(position.value)}.${cost}`;
}

function cellText({ value, moves, best, isOver }, score) {
  if (isOver) return data.target === null ? `=${minus(+value.toPrecision(3))}` : ending(score);
  if (!byId("answers").checked) return "·";
  return best.length === 1 ? best[0].label : best.length === moves.length ? "any" : `${best[0].label}*`;
}

// Only the part around the position is drawn, as a game may have a million cells.
function drawBoard({ turn, score, state }) {
  const [board, [low, high]] = [byId("board"), data.range];
  const [rows, columns] = [innerWidth < 768 ? 13 : 21, Math.floor(board.clientWidth / (hasCoins ? 36 : 64)) - 1];
  const left = clamp((turn || 1) - (columns >> 1), 1, lastTurn + 2 - columns);
  const turns = [...data.turns.keys()].map((index) => index + 1).slice(left - 1, left - 1 + columns);
  const top = clamp(scores.filter((other) => other > score).length - (rows >> 1), 0, scores.length - rows);
  board.replaceChildren();
  const heading = board.insertRow();
  for (const text of ["", ...turns]) add(heading, "th", text > lastTurn ? "end" : text);
  scores.slice(top, top + rows).forEach((score, index) => {
    const line = board.insertRow();
    line.classList.toggle("target", data.target !== null && score <= data.target && scores[top + index - 1] > data.target);
    add(line, "th", minus(score));
    for (const place of turns.map((turn) => ({ turn, score, state }))) {
      const [position, states] = [positionAt(place), statesAt(place)];
      const cell = add(line, "td", position ? cellText(position, score) : states.length ? "…" : "");
      const share = data.isChance ? 2 * position?.value - 1 : (position?.value - low) / (high - low || 1);
      if (position) cell.style.background = `hsl(${share > 0 ? 205 : 14} 70% ${100 - 30 * Math.abs(share)}%)`;
      const step = path.findIndex((passed) => passed.turn === place.turn && passed.score === score);
      cell.className = step < 0 ? "" : step < path.length - 1 ? "passed" : "here";
      Object.assign(cell.dataset, place);
      const [nearest] = states.sort((a, b) => Math.abs(a - state) - Math.abs(b - state));
      if (states.length) cell.addEventListener("click", () => goTo({ ...place, state: nearest }));
    }
  });
}

// What is being typed is never corrected: it may be half of a position, with the rest to come.
function show(isTyped = false) {
  const [place, answers] = [path.at(-1), byId("answers").checked];
  const position = positionAt(place);
  byId("position").textContent = prompt(place, position);
  byId("choices").replaceChildren();
  position?.moves.forEach((move, index) => {
    const button = add(byId("choices"), "button", move.label);
    for (const text of [outcomeWords(move), answers && shown(move.value)]) if (text) add(button, "small", text);
    button.classList.toggle("best", answers && move.isBest);
    button.addEventListener("click", () => play(position, index));
  });
  for (const name of isTyped ? [] : ["turn", "score", "state"]) byId(name).value = place[name];
  drawBoard(place);
}

function goTo(place, isTyped = false) {
  [path, givenUp] = [[place], 0];
  byId("feedback").textContent = "Choose a move, or go to any position on the board.";
  show(isTyped);
}

// A change in score, the next state and their probability.
function drawn(outcomes) {
  let left = Math.random();
  return outcomes.find(([, , chance]) => (left -= chance) < 0) ?? outcomes.at(-1);
}

// One play of a move: the change in score, the next state, and the words for it.
function chance(move) {
  const heads = move.outcomes ? 0 : Array.from({ length: move.label }).filter(() => Math.random() < data.pHeads).length;
  const [change, state] = move.outcomes ? drawn(move.outcomes) : [2 * heads - move.label, move.state];
  const choice = move.label === null ? "" : `chose ${moveName(move)} and `;
  return [change, state, `${choice}scored ${signed(change)}${move.outcomes ? "" : ` (${counted(heads, "head")})`}.`];
}

function play({ value, moves, best }, index) {
  const [{ turn, score }, move] = [path.at(-1), moves[index]];
  const [change, state, mine] = chance(move);
  const reply = data.moves[data.replies[`${turn} ${score + change} ${state}`]];
  const [gain, , theirs] = reply ? chance(reply) : [0];
  const loss = move.isBest ? 0 : value - move.value; // It can be smaller than the data's digits show.
  const verdict = move.isBest ? "Yours was a best move." : `The best move was ${moveName(best[0])}, worth ${loss > 0 ? shown(loss) : "a trace"} more.`;
  path.push({ turn: turn + 1, score: score + change - gain, state });
  const when = positionAt(path.at(-1)).isOver ? "In your last move, you" : "You";
  byId("feedback").textContent = `${when} ${mine} ${theirs ? `Your opponent ${theirs} ` : ""}${verdict}`;
  givenUp += loss;
  show();
  // If that move is no longer open, the focus goes to the position, where one more Enter does nothing.
  (byId("choices").children[index] ?? byId("position")).focus({ preventScroll: true });
}

const restart = () => goTo({ turn: 1, score: data.turns[0][0][0], state: data.turns[0][0][1] });
data.states.forEach((text, index) => (add(byId("state"), "option", text).value = index));
byId("fields").addEventListener("input", () => {
  const [turn, score] = [byId("turn").valueAsNumber, Number(byId("score").value.trim().replace(/^[−–]/, "-") || NaN)];
  goTo({ turn, score, state: byId("state").selectedIndex }, true);
});
byId("answers").addEventListener("change", () => show(true));
byId("restart").addEventListener("click", restart);
addEventListener("resize", () => drawBoard(path.at(-1)));
restart();
