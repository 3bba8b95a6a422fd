"""Figures show the numbers in the tables."""

import dataclasses
import json
import math
import re
from itertools import combinations, starmap

import numpy as np
import pytest
from matplotlib.colors import to_hex

from coingame._publish.figures.canvas import Canvas
from coingame._publish.figures.style import Settings, styled
from gallery import Run
from pictures import bars, cells, key, lines, marked, mesh, panels, points, tick, words, written
from support import table


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("figures"))


def agree(shown, expected):
    """Everything shown is in the table, and something is shown."""
    assert shown and shown == pytest.approx({place: expected[place] for place in shown})


def test_the_policy_shows_each_move_its_ties_and_where_play_goes(run):
    figure = run.figures("article")["policy"]
    (axes,) = panels(figure)
    moves, best = run.by_cell("article", "move"), run.by_cell("article", "best_moves")
    reach, shown = run.by_cell("article", "reach_probability"), cells(axes)
    agree(shown, moves)
    assert written(axes) == {cell: str(moves[cell]) for cell in shown}
    assert marked(axes, "another move is as good") == {c for c in shown if len(best[c]) > 1}
    assert marked(axes, "reached by these moves") == {c for c in shown if reach[c] > 0}
    scores = {score for _, score in shown}
    values = run.by_cell("article", "value")
    assert {score for (_, score), value in values.items() if 0.15 < value < 0.85} < scores
    assert f"Only scores from −{-min(scores)} to {max(scores)} are shown" in words(figure)
    assert len(scores) < 20


def test_each_name_has_its_own_values_on_its_line(run):
    (axes,) = panels(run.figures("teams")["by_name"])
    names = [" ".join(label.get_text().split()) for label in axes.get_yticklabels()]
    shown = {
        label: {names[round(y)]: x for x, y in points(axes, label).items()}
        for label in key(axes.figure)
    }
    all_in = run.rows("teams", strategy="all_in").set_index("team")
    assert shown == {
        "optimal": run.rows("teams").set_index("team").value.to_dict(),
        "all_in": all_in.value.to_dict(),
        "all_in, worst value": {"rival": all_in.worst_value["rival"]},
    }


def test_the_value_map_shows_the_values(run):
    (axes,) = panels(run.figures("article")["value"])
    agree(cells(axes), run.by_cell("article", "value"))
    assert [written(axes)[cell] for cell in [(1, 0), (10, 4), (10, -6)]] == ["0.51", "0.38", "0"]


def test_the_mistakes_are_each_strategys_regrets(run):
    shown = panels(run.figures("article")["mistakes"])
    for axes, name in zip(shown, ["all_in", "stop_when_ahead"], strict=True):
        regret = run.rows("article", strategy=name)["regret"].item()
        assert axes.get_title() == f"{name}\nregret {regret:.3g}"
        agree(cells(axes), run.by_cell("article", "regret", name))
        assert sum(cells(axes).values()) == pytest.approx(regret, rel=0.01)


def test_histograms_count_the_simulated_games_beside_the_exact_expectation(run):
    figures = run.figures("article")
    titled = {axes.get_title().split(":")[0]: axes for axes in panels(figures["scores"])}
    assert list(titled) == ["optimal", "optimal_fewest", "stop_when_ahead", "all_in"]
    for name, axes in [*titled.items(), ("optimal", *panels(figures["histogram"]))]:
        rows = run.rows("article", "distributions", name).set_index("score")
        assert bars(axes) == rows["count"][rows["count"] > 0].to_dict()
        agree(points(axes, "exact expectation"), 500 * rows["probability"])
    assert {"lost: 49.4%", "won: 50.6%", "target 5"} < key(figures["histogram"]).keys()


def test_paths_are_the_first_kept_games_against_the_opponents_line(run):
    figure = run.figures("article")["paths"]
    colours = {ending: handle.get_color() for ending, handle in key(figure).items()}
    for axes in panels(figure):
        name, chance = axes.get_title().splitlines()
        assert chance == f"P(win) {run.rows('article', strategy=name)['p_win'].item():.4f}"
        games = run.rows("article", "paths", name).groupby("path").next_score
        assert len(axes.lines) - 1 == 40 < len(games)
        shown = [(list(line.get_ydata().round()), line.get_color()) for line in axes.lines[:-1]]
        assert sorted((ys, to_hex(colour)) for ys, colour in shown) == sorted(
            ([0, *scores], colours[["lost", "drawn", "won"][np.sign(scores.iloc[-1] - 5) + 1]])
            for _, scores in list(games)[:40]
        )
        assert points(axes, "the opponent, who ends on 5") == {0: 0, 10: 5}
    assert points(panels(run.figures("rival")["paths"])[0], "target 0") == {0: 0, 4: 0}


def test_a_value_against_an_optimal_opponent_comes_with_the_worst_value(run):
    one, grid = run.figures("rival"), run.figures("rivals")
    row = run.rows("rival", strategy="all_in").iloc[0]
    assert row["worst_value"] < row["value"] - 0.005
    assert f"all_in {row['value']:.4f}" in words(one["strategies"])
    assert f"all_in, worst value {row['worst_value']:.4f}" in words(one["strategies"])
    rows = run.rows("rivals", strategy="all_in").set_index("max_coins")
    for label, column in ("all_in", "value"), ("all_in, worst value", "worst_value"):
        assert points(*panels(grid["curves"]), label) == rows[column].to_dict()
    _, at_worst = panels(run.figures("rival_grid")["gain"])
    rows = run.rows("rival_grid", strategy="all_in")
    gains = run.rows("rival_grid")["value"].to_numpy() - rows["worst_value"]
    assert sorted(cells(at_worst).values()) == pytest.approx(sorted(gains))
    assert "worst" not in words(run.figures("chess")["strategies"])


def test_the_mistakes_of_a_mixed_strategy_add_up_over_its_moves(run):
    (axes,) = (a for a in panels(run.figures("rival")["mistakes"]) if "hedge" in a.get_title())
    regrets = run.by_cell("rival", "regret", "hedge")
    assert not regrets.index.is_unique
    agree(cells(axes), regrets.groupby(["turn", "score"]).sum())


def test_the_strategies_bars(run):
    (values,) = panels(run.figures("article")["strategies"])
    names = [label.get_text().rsplit("\n", 1)[0] for label in values.get_yticklabels()]
    rows = (
        table(run.folder, "article").set_index("strategy").loc[[n.replace("\n", "") for n in names]]
    )
    assert [bar.get_width() for bar in values.patches] == list(rows["value"])
    assert list(values.lines[0].get_xdata()) == list(rows["p_win"])


@pytest.mark.parametrize(
    ("name", "strategy", "column"), [("frontier", "optimal", "value"), ("gain", "all_in", "regret")]
)
def test_a_grids_cells_stand_at_their_ticks(run, name, strategy, column):
    shown = panels(run.figures("sweep")[name])
    assert (shown[0].get_xlabel(), shown[0].get_ylabel()) == ("opponent's rate", "coin cap")
    rows = run.rows("sweep", strategy=strategy)
    for axes, (turns, games) in zip(shown, rows.groupby("turns"), strict=True):
        assert axes.get_title() == f"turns {turns}"
        expected = {
            (tick(shown[0].xaxis, "0") // 1 + 4 * rate, tick(shown[0].yaxis, str(cap)) // 1): number
            for rate, cap, number in games[["opponent_rate", "max_coins", column]].itertuples(False)
        }
        assert cells(axes) == expected


def test_the_frontier_parts_exactly_the_cells_on_either_side_of_a_half(run):
    for axes in panels(run.figures("sweep")["frontier"]):
        above = {cell: value > 0.5 + 1e-12 for cell, value in cells(axes).items()}
        expected = {
            (x + 0.5 + dx / 2, y + 0.5 + dy / 2)
            for x, y in above
            for dx, dy in [(1, 0), (0, 1)]
            if above.get((x + dx, y + dy), above[x, y]) != above[x, y]
        }
        middles = axes.lines[-1].get_xydata().reshape(-1, 3, 2)[:, :2].mean(axis=1)
        assert set(map(tuple, middles)) == expected


def test_curves_follow_the_axes_that_are_asked_for(run):
    shown = panels(run.one("sweep", "curves", axes=["max_coins", "turns"]))
    assert shown[-1].get_xlabel() == "coin cap"
    for axes, (_, games) in zip(shown, run.rows("sweep").groupby("opponent_rate"), strict=True):
        for turns, rows in games.groupby("turns"):
            assert points(axes, str(turns)) == rows.set_index("max_coins")["value"].to_dict()


def test_boldness_is_the_highest_score_at_which_every_best_move_is_bold(run):
    rows, checked = run.rows("sweep", "policies"), 0
    shown = panels(run.figures("sweep")["boldness"])
    for axes, ((cap, turns), games) in zip(
        shown, rows.groupby(["max_coins", "turns"]), strict=True
    ):
        assert axes.get_title() == f"coin cap {cap}\nturns {turns}"
        for rate, game in games.groupby("opponent_rate"):
            expected = {}
            for turn, states in game.groupby("turn"):
                bold = [s.score for s in states.itertuples() if 2 * min(s.best_moves) > cap]
                if bold and max(bold) < max(states["score"]):
                    expected[turn] = max(bold)
            assert points(axes, f"{rate:g}") == expected
            checked += len(expected)
    assert checked > 30


def test_agreement_has_a_point_for_each_row(run):
    (axes,) = panels(run.figures("bias")["agreement"])
    rows, legend, dots = table(run.folder, "bias"), key(axes.figure), axes.collections[0]
    assert (dots.get_offsets() == np.c_[rows["p_win"], rows["sim_p_win"] - rows["p_win"]]).all()
    colours = map(to_hex, dots.get_facecolors())
    assert list(colours) == [to_hex(legend[name].get_color()) for name in rows["strategy"]]


def test_max_score_is_left_out_at_its_tie_and_not_joined_across_its_jump(run):
    figures, rows = run.figures("bias"), run.rows("bias", strategy="max_score").set_index("p_heads")
    value, score = panels(figures["win_or_score"])
    for axes, column in [
        (*panels(figures["curves"]), "value"),
        (*panels(figures["gain"]), "regret"),
        (value, "value"),
        (score, "mean_score"),
    ]:
        assert points(axes, "max_score") == rows[column].drop(0.5).to_dict()
        assert [len(line.get_xdata()) for line in lines(axes, "max_score")] == [2, 2]
        assert "max_score is left out of 1 game" in words(axes.figure)


def test_the_mean_of_optimal_play_is_faint_unless_another_tie_rule_is_beside_it(run):
    both = run.figures("bias")["win_or_score"]
    assert "A faint mean" not in words(both)
    alone = run.one("bias", "win_or_score", strategies=["max_score", "optimal"])
    assert lines(panels(alone)[1], "optimal")[0].get_alpha() < 0.5
    assert "A faint mean" in words(alone)


def test_a_strategy_looks_the_same_in_every_figure_and_unlike_the_others(run):
    looks = {
        (label, to_hex(line.get_color()), line.get_marker())
        for experiment in ("sweep", "bias")
        for name in ("curves", "agreement")
        for label, line in key(run.one(experiment, name)).items()
        if label in run.infos[experiment].strategies
    }
    assert [len(set(part)) for part in zip(*looks, strict=True)] == [len(looks)] * 3 == [4] * 3


def test_no_strategy_of_many_has_the_colour_of_another_or_of_an_ending(run):
    names = ["optimal", *"abcdefghijk"]
    info = dataclasses.replace(run.infos["article"], palette=names, strategies=names)
    with styled(Settings()):
        looks = Canvas(info, Settings(), table(run.folder, "article")).looks(names)
    endings = key(run.figures("match")["histogram"])
    colours = [look["color"] for look in looks.values()]
    colours += [handle.get_facecolor()[:3] for label, handle in endings.items() if "%" in label]
    assert len(colours) == 15 and min(starmap(math.dist, combinations(colours, 2))) > 0.15


def test_the_frontier_tells_close_values_apart(run):
    narrow, wide = (mesh(panels(run.one(name, "frontier"))[0]) for name in ("steep", "sweep"))
    assert narrow.get_clim() == tuple(run.rows("steep")["value"].agg(["min", "max"]))
    assert math.dist(wide.to_rgba(0.39), wide.to_rgba(0.5)) > 0.25


def test_the_trade_off_runs_through_the_known_results(run):
    (axes,) = panels(run.figures("points")["trade_off"])
    known = [
        (9.5879184198, 0.9655207250),
        (14.9617110344, 0.9628553364),
        (19.2605525203, 0.9534363770),
    ]
    level, curve = axes.lines
    assert level.get_ydata()[0] == run.rows("points")["p_win"].iloc[0]
    assert curve.get_xydata() == pytest.approx(np.array(known))
    labels = {label.get_text(): label.xy for label in axes.texts}
    assert [labels[text] for text in ("0.00001", "0.001", "0.01")] == list(
        map(pytest.approx, known)
    )


def test_named_moves_are_named_and_an_opponent_makes_the_score_a_lead(run):
    figures = run.figures("chess")
    (axes,) = panels(figures["policy"])
    names, colours = run.by_cell("chess", "move_name"), key(figures["policy"])
    image = mesh(axes)
    for cell, move in cells(axes).items():
        assert to_hex(image.to_rgba(move)) == to_hex(colours[names[cell]].get_facecolor())
    assert axes.get_ylabel() == "lead before the move"
    exact = run.rows("chess", "distributions").set_index("score")["probability"]
    agree(bars(*panels(figures["histogram"])), exact)


def test_a_budgets_maps_are_by_coins_left_with_a_position_in_each_cell(run):
    figures, rows = run.figures("budget"), run.rows("budget", "policies")
    rows = rows.assign(pair=rows["state"].astype(int) // 2 * 2)
    for turn, moves, values in zip(
        (4, 7, 10), panels(figures["policy"]), panels(figures["value"]), strict=True
    ):
        assert moves.get_title() == values.get_title() == f"turn {turn} of 10"
        own = rows[rows["turn"] == turn].set_index(["pair", "score"])
        agree(cells(values), own["value"])
        assert all(move in own["best_moves"][cell] for cell, move in cells(moves).items())
    assert moves.get_xlabel() == "coins left"
    # On turn 4, with time to spare, flipping just what a win needs is best, though so is waiting.
    assert {cells(panels(figures["policy"])[0])[left, 0] for left in range(6, 24, 2)} == {6}


def test_cells_stand_at_their_turns_though_the_states_shown_skip_some(run):
    rows = run.rows("gaps", "policies")
    for axes in panels(run.figures("gaps")["value"]):
        own = rows[rows["state"] == json.dumps(axes.get_title().removeprefix("state: "))]
        agree(cells(axes), own.set_index(["turn", "score"])["value"])


def test_of_many_named_states_the_most_visited_get_a_panel_each(run):
    figure, rows = run.figures("moods")["value"], run.rows("moods", "policies")
    titles = [axes.get_title() for axes in panels(figure)]
    is_open = rows["value"].between(0, 1, inclusive="neither")
    shown = sorted(rows[is_open].groupby("state")["reach_probability"].sum().nlargest(6).index)
    assert titles == [f"state: {json.loads(state)}" for state in shown]
    for axes, state in zip(panels(figure), shown, strict=True):
        agree(cells(axes), rows[rows["state"] == state].set_index(["turn", "score"])["value"])
    assert "Of 9 states, these are the 6" in words(figure)


def test_a_few_states_get_a_panel_each_with_their_moves_by_name(run):
    figure, rows = run.figures("throws")["policy"], run.rows("throws", "policies")
    image, colours = mesh(panels(figure)[0]), key(figure)
    for axes, (state, own) in zip(panels(figure), rows.groupby("state"), strict=True):
        names = own.set_index(["turn", "score"])["move_name"]
        assert axes.get_title() == f"state: {json.loads(state)}"
        assert {turn for turn, _ in cells(axes)} == set(own["turn"])
        for cell, move in cells(axes).items():
            assert written(axes)[cell] == names[cell]
            assert to_hex(image.to_rgba(move)) == to_hex(colours[names[cell]].get_facecolor())
    assert "over before your first move" in words(run.figures("over")["boldness"])


def test_a_payoff_leaves_no_target_and_no_bound_on_values(run):
    figures = run.figures("bets")
    told = [*map(words, figures.values()), *map(" ".join, run.captions("bets").values())]
    assert not re.search(r"\b(target|won|wins?|winning|lost|opponent|coins?)\b", " ".join(told))
    (axes,) = panels(figures["value"])
    agree(cells(axes), run.by_cell("bets", "value"))
    assert mesh(axes).get_clim() == (0, max(cells(axes).values())) > (0, 9)


def test_a_chart_shows_each_position_asked_for(run):
    figure = run.figures("charted")["chart"]
    (axes,) = panels(figure)
    rows = run.rows("charted", "chart").query("value > 0")
    places = [(tick(axes.xaxis, str(row.turn)), row.score) for row in rows.itertuples()]
    assert written(axes) == dict(zip(places, map(str, rows.move), strict=True))
    assert (0, -9) in places and "cannot win" in key(figure)


def test_a_chart_has_a_panel_for_each_other_value_and_marks_the_opponents_moves(run):
    figure = run.figures("duel")["chart"]
    shown = {" ".join(axes.get_title().split()): axes for axes in panels(figure)}
    assert list(shown) == ["serve them sets 1", "serve us sets 1"]
    for serve, rows in run.rows("duel", "chart").query("value > 0").groupby("serve"):
        initials = rows.set_index(["turn", "score"]).move_name.str[0].str.upper()
        assert written(shown[f"serve {serve} sets 1"]) == initials.to_dict()
    assert len(marked(shown["serve them sets 1"], "what the opponent plays")) == 25
    assert "what the opponent plays" not in {
        p.get_label() for p in shown["serve us sets 1"].patches
    }


def test_a_game_with_no_last_turn_keeps_its_place_in_a_sweep(run):
    (axes,) = panels(run.figures("horizons")["curves"])
    values = run.rows("horizons").query("head_start == 3").value
    places = [tick(axes.xaxis, label) for label in ("2", "10", "unlimited")]
    assert places == [0, 1, 2] and points(axes, "3") == dict(zip(places, values, strict=True))


def test_fields_may_be_called_x_and_y_and_moves_may_share_an_initial(run):
    figure = run.figures("lattice")["chart"]
    assert "Throughout: turn 1, x 1." in words(figure)
    shown = written(panels(figure)[0])
    assert shown == {(y, row): "Po" if y % 2 else "Pa" for y in range(8) for row in (0, 1)}


@pytest.mark.parametrize("name", ["policy", "value"])
@pytest.mark.parametrize(
    ("experiment", "asked"), [("stakes", range(1, 30)), ("duellist", range(-8, 9))]
)
def test_a_map_has_the_scores_that_a_reader_will_ask_about(run, name, experiment, asked):
    (axes,) = panels(run.figures(experiment)[name])
    assert {score for _, score in cells(axes)} >= set(asked)


@pytest.mark.parametrize("experiment", ["league", "wide_league"])
def test_by_name_keeps_the_level_score_and_fits_a_page(run, experiment):
    figure = run.figures(experiment)["by_name"]
    titles = [axes.get_title() for axes in panels(figure)]
    assert "head start 0" in titles and figure.get_figheight() < 9
    assert len(titles) == 5 or "settings of head start are shown" in words(figure)


def test_five_named_moves_have_colours_that_can_be_told_apart(run):
    figure = run.one("five", "policy")
    colours = {name: key(figure)[name].get_facecolor() for name in "abcde"}
    assert min(starmap(math.dist, combinations(colours.values(), 2))) > 0.25
    (axes,), names = panels(figure), run.by_cell("five", "move_name")
    for cell, move in cells(axes).items():
        assert to_hex(mesh(axes).to_rgba(move)) == to_hex(colours[names[cell]])


def test_a_strategy_with_no_regret_gets_a_sentence_and_no_empty_map(run):
    figure = run.figures("hopeless")["mistakes"]
    assert "No value is given up by all_in." in words(figure)
    assert not any(axes.axison for axes in figure.axes)
