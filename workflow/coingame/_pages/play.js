// Playing a game on the board. The page draws the random outcomes, and looks everything else up.
const COINS_SHOWN = 40;
let bestPlayed;
let moveListShown;

const chose = (move) => `${hasCoins ? "flipped" : "chose"} ${moveName(move)}`;
const points = (change) => `${change > 0 ? "+" : change < 0 ? "−" : ""}${counted(Math.abs(change), "point")}`;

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

function play(index) {
  const place = path.at(-1);
  const position = positionAt(place);
  const move = position.moves[index];
  const story = add(byId("history"), "li", `You ${chose(move)}: `);
  const [change, state] = chance(move, story);
  story.append(`${points(change)}. `);
  const after = { turn: place.turn, score: place.score + change, state };
  path.push({ turn: after.turn + 1, score: after.score - opponentsGain(after, story), state });
  bestPlayed += move.isBest;
  story.append(move.isBest
    ? "Yours was a best move."
    : `Best was ${bestMoves(position)}; your move’s value was lower by ${shortfall(position, move)}.`);
  byId("feedback").replaceChildren(...story.cloneNode(true).childNodes);
  follow();
  // At the end the focus goes to the result, where one more Enter does nothing.
  const buttons = byId("choices").children;
  const next = positionAt(path.at(-1)).isOver ? byId("position") : buttons[Math.min(index, buttons.length - 1)];
  next.focus({ preventScroll: true });
  scrollPastRules();
}

// Only if the game's position cannot be seen, as the buttons then move from under the finger.
function scrollPastRules() {
  const bottom = board.querySelector(".here").getBoundingClientRect().bottom;
  if (bottom > Math.min(innerHeight, byId("readout").getBoundingClientRect().top)) byId("game").scrollIntoView();
}

function opponentsGain({ turn, score, state }, story) {
  const replies = data.replies[`${turn} ${score} ${state}`];
  if (!replies) return 0;
  const reply = data.moves[drawn(replies)[0]];
  story.append(reply.label === null ? "Your opponent got " : `Your opponent ${chose(reply)}: `);
  const [gain] = chance(reply, story);
  story.append(`${points(gain)}. `);
  return gain;
}

function follow() {
  const place = path.at(-1);
  const position = positionAt(place);
  byId("position").textContent = position.isOver ? result(place, position) : prompt(place);
  if (!position.isOver && position.moveList !== moveListShown) showChoices(position);
  for (const button of [...byId("choices").children, byId("hint")]) {
    button.disabled = position.isOver;
    button.classList.remove("hinted");
  }
  select(place, { reveal: false });
}

function showChoices({ moveList, moves }) {
  moveListShown = moveList;
  byId("choices").replaceChildren();
  moves.forEach((move, index) => {
    const button = add(byId("choices"), "button", move.label);
    button.setAttribute("aria-label", moveName(move));
    button.addEventListener("click", () => play(index));
  });
}

function prompt({ turn, score, state }) {
  const aim = data.target ? `Win with ${minus(data.target.toWin)} or more. ` : "";
  const question = hasCoins ? "How many coins?" : "Which move?";
  return `Turn ${turn} of ${lastTurn}, score ${minus(score)}${stateWords(state)}.\n${aim}${question}`;
}

function result({ score }, { value }) {
  const outcomes = { win: "You won", draw: "You drew", loss: "You lost" };
  const outcome = data.target ? outcomes[ending(score)] : "The game is over";
  const needed = data.target && score < data.target.toWin ? `A win needed ${minus(data.target.toWin)}. ` : "";
  const worth = data.isChance ? "" : `That is worth ${shown(value)}. `;
  const tally = `Best moves made: ${bestPlayed} of ${path.length - 1}.`;
  return `${outcome}, with a score of ${minus(score)}.\n${needed}${worth}${tally}`;
}

function hint() {
  const position = positionAt(path.at(-1));
  position.moves.forEach((move, index) => byId("choices").children[index].classList.toggle("hinted", move.isBest));
  byId("feedback").textContent = `Best move here: ${bestMoves(position)}. Its value is ${shown(position.value)}.`;
  select(path.at(-1));
  scrollPastRules();
}

function restart() {
  const [[score, state]] = data.turns[0];
  [path, bestPlayed] = [[{ turn: 1, score, state }], 0];
  byId("history").replaceChildren();
  byId("feedback").textContent = "Choose a move above, or pick a cell of the board to look it up.";
  const start = scores.indexOf(score);
  frame.scrollTo(0, ((start + (data.target ? targetRow : start) - size.rows + 1) >> 1) * HEIGHT);
  follow();
}

byId("hint").addEventListener("click", hint);
byId("restart").addEventListener("click", restart);
restart();
