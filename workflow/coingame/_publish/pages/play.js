// Playing a game on the board. The page draws the random outcomes, and looks everything else up.
const COINS_SHOWN = 40;
// Each move keeps its own button all game, so that none changes under a finger. Only where moves
// have too many names for that, or share one, do buttons go by place in the list.
const lists = data.moveLists.map((list) => list.map((move) => data.moves[move].label));
lists.sort((a, b) => b.length - a.length);
const labels = [...new Set(lists.flat())];
const byLabel = labels.length <= 2 * lists[0].length + 20 && lists.every((list) => new Set(list).size === list.length);
const buttons = (byLabel ? labels : lists[0]).map(() => add(byId("choices"), "button"));
const buttonOf = (move, index) => buttons[byLabel ? labels.indexOf(move.label) : index];
let bestPlayed;
let givenUp;

const chose = (move) => `${hasCoins ? "flipped" : "chose"} ${moveName(move)}`;
const points = (change) => `${signed(change)} ${Math.abs(change) === 1 ? "point" : "points"}`;

// One of some lists, each of which ends in its probability.
function drawn(options) {
  let left = Math.random();
  return options.find((option) => (left -= option.at(-1)) < 0) ?? options.at(-1);
}

// One play of a move, told into `story`. Returns the change in score and the next state.
function chance({ label, outcomes, state }, story) {
  if (outcomes) return drawn(outcomes);
  const coins = Array.from({ length: label }, () => Math.random() < data.pHeads);
  const heads = coins.filter(Boolean).length;
  if (label <= COINS_SHOWN) {
    for (const isHeads of coins) add(story, "span", isHeads ? "H" : "T").className = isHeads ? "coin heads" : "coin";
  }
  if (label) story.append(` ${counted(heads, "head")} and ${counted(label - heads, "tail")}, so `);
  return [2 * heads - label, state];
}

function play(button) {
  const place = path.at(-1);
  const position = positionAt(place);
  const move = position.moves.find((move, index) => buttonOf(move, index) === button);
  const story = add(byId("history"), "li", `You ${chose(move)}: `);
  const [change, state] = chance(move, story);
  story.append(`${points(change)}. `);
  const after = { turn: place.turn, score: place.score + change, state };
  path.push({ turn: after.turn + 1, score: after.score - opponentsGain(after, change, story), state });
  bestPlayed += move.isBest;
  if (!move.isBest) givenUp += position.value - move.value;
  story.append(move.isBest
    ? "Yours was a best move."
    : `Best was ${bestMoves(position)}; your move’s value was lower by ${shortfall(position, move)}.`);
  byId("feedback").replaceChildren(...story.cloneNode(true).childNodes);
  follow();
  // If that move is no longer open, the focus goes to the position, where one more Enter does nothing.
  (button.disabled ? byId("position") : button).focus({ preventScroll: true });
}

function opponentsGain({ turn, score, state }, change, story) {
  const replies = data.replies[`${turn} ${score} ${state}`];
  if (!replies) return 0;
  const reply = data.moves[drawn(replies)[0]];
  story.append(reply.label === null ? "Your opponent’s turn: " : `Your opponent ${chose(reply)}: `);
  const [gain] = chance(reply, story);
  story.append(`${points(gain)} for them. Net for you: ${signed(change - gain)}. `);
  return gain;
}

function follow() {
  const place = path.at(-1);
  const position = positionAt(place);
  showChoices(position.moves);
  byId("position").textContent = position.isOver ? result(place, position) : prompt(place);
  byId("hint").disabled = position.isOver;
  // At the end there is nothing to look up, so the last move's position stays.
  select(position.isOver ? path.at(-2) ?? place : place, { reveal: false, pan: false });
  panTo(place);
  draw();
}

function showChoices(moves) {
  buttons.forEach((button, index) => {
    button.replaceChildren(byLabel ? labels[index] : "");
    Object.assign(button, { disabled: true, className: "", title: "" });
  });
  moves.forEach((move, index) => {
    const button = buttonOf(move, index);
    addMove(button, move.label, move);
    Object.assign(button, { disabled: false, title: `${moveName(move)} ${outcomeWords(move)}`.trim() });
  });
}

function isInView({ offsetTop, offsetHeight }) {
  const { scrollTop, clientHeight } = byId("choices");
  return offsetTop + offsetHeight / 2 > scrollTop && offsetTop < scrollTop + clientHeight - offsetHeight / 2;
}

function prompt({ turn, score, state }) {
  const aim = data.target ? `Win with ${minus(data.target.toWin)} or more. ` : "";
  const question = hasCoins ? "How many coins?" : "Which move?";
  const away = buttons.some((button) => !button.disabled && isInView(button)) ? "" : " Scroll the list for one that is open.";
  return `Turn ${turn} of ${lastTurn}, score ${minus(score)}${stateWords(state)}.\n${aim}${question}${away}`;
}

function result({ score }, { value }) {
  const outcomes = { win: "You won", draw: "You drew", loss: "You lost" };
  const outcome = data.target ? outcomes[ending(score)] : "The game is over";
  const needed = data.target && score < data.target.toWin ? `A win needed ${minus(data.target.toWin)}. ` : "";
  const worth = data.isChance ? "" : `That is worth ${shown(value)}. `;
  const tally = `Best moves made: ${bestPlayed} of ${path.length - 1}. Value given up: ${shown(givenUp)}.`;
  return `${outcome}, with a score of ${minus(score)}.\n${needed}${worth}${tally}`;
}

function hint() {
  const position = positionAt(path.at(-1));
  position.moves.forEach((move, index) => buttonOf(move, index).classList.toggle("hinted", move.isBest));
  byId("choices").scrollTop = byId("choices").querySelector(".hinted").offsetTop - 4;
  byId("feedback").textContent = `Best move here: ${bestMoves(position)}. Its value is ${shown(position.value)}.`;
  select(path.at(-1));
}

function restart() {
  const [[score, state]] = data.turns[0];
  [path, bestPlayed, givenUp] = [[{ turn: 1, score, state }], 0, 0];
  byId("history").replaceChildren();
  byId("choices").scrollTop = 0;
  byId("feedback").textContent = "Choose a move above, or pick a cell of the board to look it up.";
  const start = scores.indexOf(score);
  frame.scrollTo(0, ((start + (data.target ? targetRow : start) - size.rows + 1) >> 1) * HEIGHT);
  follow();
}

// Wide enough for the longest name or list of outcomes, where the page has room.
const letters = Math.max(1.5 * longest(labels), longest(data.moves.map(outcomeWords)));
if (!hasCoins) byId("choices").style.setProperty("--button", `min(100%, ${Math.max(4, 0.39 * letters)}rem)`);
for (const button of buttons) button.addEventListener("click", () => play(button));
byId("hint").addEventListener("click", hint);
byId("restart").addEventListener("click", restart);
layOut();
restart();
