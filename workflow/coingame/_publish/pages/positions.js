// Looking positions up in the solver's data, and putting them into words. Nothing here solves.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const lastTurn = data.turns.length - 1; // The data has one more, for the end of the game.
const hasCoins = data.pHeads !== null;
const byScore = data.turns.map((rows) => rows.reduce(
  (found, row) => found.set(row[0], (found.get(row[0]) ?? new Map()).set(row[1], row)),
  new Map(),
));

// A place is {turn, score, state}. Its position is null if no game gets there.
function positionAt({ turn, score, state }) {
  const row = byScore[turn - 1]?.get(score)?.get(state);
  if (!row) return null;
  const [, , value, moveList, values, best] = row;
  const moves = data.moveLists[moveList].map((move, index) => (
    { ...data.moves[move], value: values[index], isBest: best.includes(index) }
  ));
  return { value, moves, best: best.map((index) => moves[index]), isOver: !moves.length };
}

// The place itself, or else the same turn and score in the nearest state that a game gets to.
function nearest(place) {
  const states = [...(byScore[place.turn - 1]?.get(place.score)?.keys() ?? [place.state])];
  const distance = (state) => Math.abs(state - place.state);
  return { ...place, state: states.reduce((a, b) => (distance(b) < distance(a) ? b : a)) };
}

const samePlace = (a, b) => a.turn === b.turn && a.score === b.score && a.state === b.state;
const minus = (number) => String(number).replace("-", "−");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const moveName = ({ label }) => (hasCoins ? counted(label, "coin") : String(label));
const signed = (number) => (number > 0 ? `+${number}` : minus(number));

// Four decimals, unless they would hide how moves differ, or pass a chance off as a certainty.
function shown(value) {
  if (value && Math.abs(value) < 0.001) return value.toExponential(2).replaceAll("-", "−");
  return data.isChance && value < 1 && value >= 0.99995 ? ">0.9999" : minus(value.toFixed(4));
}

// A move that is not best can be closer to it than the data's digits show.
const shortfall = ({ value }, move) => (value > move.value ? shown(value - move.value) : "a trace");

// Such as "+4 (60%) or −4 (40%)". Coins need no telling.
function outcomeWords({ outcomes }) {
  const told = [...(outcomes ?? [])].sort(([a], [b]) => b - a).map(([change, state, chance]) => {
    const next = data.stateName ? ` → ${data.states[state]}` : "";
    const odds = outcomes.length > 1 ? ` (${+(100 * chance).toPrecision(chance > 0.99 ? 8 : 4)}%)` : " for sure";
    return signed(change) + next + odds;
  });
  return told.length > 1 ? `${told.slice(0, -1).join(", ")} or ${told.at(-1)}` : told.join("");
}

// A move's name, above what it may do.
function addMove(parent, name, move) {
  parent.replaceChildren(name);
  if (move.outcomes) add(parent, "small", outcomeWords(move));
}

function bestMoves({ moves, best }) {
  if (best.length === moves.length && best.length > 1) return "any";
  if (best.length === 1) return moveName(best[0]);
  const labels = moves.filter((move) => move.isBest).map((move) => move.label);
  const runs = labels.length > 3 && hasCoins && labels.at(-1) - labels[0] === labels.length - 1;
  if (runs) return `${labels[0]} to ${labels.at(-1)} coins`;
  const unit = hasCoins ? " coins" : "";
  if (labels.length > 6) return `${labels.slice(0, 5).join(", ")}${unit} or ${labels.length - 5} other moves`;
  return `${labels.slice(0, -1).join(", ")} or ${labels.at(-1)}${unit}`;
}

function ending(score) {
  return score >= data.target.toWin ? "win" : score === data.target.score ? "draw" : "loss";
}

function stateWords(state) {
  return data.stateName ? `, ${data.stateName.toLowerCase()} ${data.states[state]}` : "";
}

function placeWords({ turn, score, state }) {
  return `${turn > lastTurn ? "The end" : `Turn ${turn}`}, score ${minus(score)}${stateWords(state)}`;
}

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}
