"""Scripts of delays and firings, and the linear model."""
import numpy as np
import pytest
from helpers import FOUR
from patterns import delay_table, firing_table, linear, radius, signed

import sirnet


def write_script(path, header, rows):
    lines = [",".join("" if field is None else str(field) for field in row) for row in rows]
    path.write_text("\n".join([header, *lines, ""]))
    return str(path)


def follow(matrix, offset, delays, fires):
    states = [np.zeros(len(matrix))]
    for slot in range(len(delays)):
        view = np.zeros(matrix.shape)
        for sent in range(1, slot + 1):
            view = np.where((delays[sent] >= 0) & (sent + delays[sent] <= slot), states[sent], view)
        np.fill_diagonal(view, states[-1])
        states.append(np.where(fires[slot], (matrix * view).sum(axis=1) + offset, states[-1]))
    return states[-1]


@pytest.mark.parametrize("seed", range(8))
def test_a_run_follows_its_scripts_under_every_placement(seed, tmp_path):
    random = np.random.default_rng(seed)
    nodes, slots, period, least = (70 if seed % 4 == 3 else 5), 35, (7 if seed % 2 else 0), seed // 4
    matrix = random.uniform(-0.3, 0.3, (nodes, nodes)) * (random.random((nodes, nodes)) < 6 / nodes)

    def some_node():
        return None if random.random() < 0.4 else int(random.integers(nodes))

    rows = [[int(random.integers(period or slots)), some_node(), some_node(), int(random.choice([-1, least, 3, 5]))]
            for _ in range(30)]
    rows = [row for row in rows if row[1] is None or row[1] != row[2]]
    firings = [[int(random.integers(5)), some_node()] for _ in range(9)]
    scenario = linear(matrix, delay=2, script=write_script(tmp_path / "delays.csv", "slot,from,to,delay", rows))
    scenario["links"].update({"script_period": period} if period else {})
    scenario.update(slots=slots, stop="never", trials=9 if seed % 3 else 1, schedule={
        "name": "script", "file": write_script(tmp_path / "firings.csv", "slot,node", firings), "period": 5})
    delays = np.resize(delay_table(rows, nodes, period or slots, 2), (slots, nodes, nodes))
    fires = np.resize(firing_table(firings, nodes, 5), (slots, nodes))
    result = sirnet.run(scenario)
    np.testing.assert_allclose(result.final[-1], follow(matrix, scenario["network"]["offset"], delays, fires),
                               atol=1e-12)
    assert sirnet.run(scenario, processes=3).fingerprint == result.fingerprint


def test_each_mobile_has_its_own_report_delay():
    """With no coupling, each mobile is as if alone."""
    scenario = {"model": "power-control", "rule": {"name": "fm", "beta": 0.2}, "slots": 30, "stop": "never",
                "network": {"gains": np.eye(3).tolist(), "noise_w": 0.1, "target_sir": 2}}
    alone = [sirnet.run(scenario, set={"links.report_delay": delay}).final[0, 0] for delay in (0, 3, 1)]
    listed = sirnet.run(scenario, set={"links.report_delay": [0, 3, 1]}, processes=3)
    scripted = sirnet.run(scenario, set={"links.report_script": "[[0, all, 1], [0, 0, 0], [0, 1, 3]]"})
    assert len(set(alone)) == 3
    np.testing.assert_allclose(listed.final[0], alone, rtol=1e-12)
    np.testing.assert_allclose(scripted.final[0], alone, rtol=1e-12)


def test_a_report_script_is_a_trace_of_delays():
    common = {"rule.beta": 0.3, "slots": 25, "stop": "never"}
    traced = sirnet.run(FOUR, set={**common, "links.report_delay": "{trace: [0, 2, -1, 1]}"})
    scripted = sirnet.run(FOUR, set={**common, "links.script_period": 4,
                                     "links.report_script": "[[1, all, 2], [2, all, -1], [3, all, 1]]"})
    np.testing.assert_array_equal(scripted.final, traced.final)


@pytest.mark.parametrize("text, words", [
    ("slot,from,delay\n0,1,2\n", "header slot,from,to,delay"),
    ("slot,from,to,delay\n0,1,2,1\n0,9,,1\n", r"delays.csv:3: '9' is no node"),
    ("slot,from,to,delay\n0,1,1,1\n", "never late"),
    ("slot,from,to,delay\n0,1,2,-2\n", "or -1 for a lost message"),
    ("slot,from,to,delay\n0,1,2\n", "has 3 fields"),
    ("slot,from,to,delay\n6,,,1\n", "slot 6 never comes"),
])
def test_a_faulty_script_is_refused(text, words, tmp_path):
    (tmp_path / "delays.csv").write_text(text)
    with pytest.raises(sirnet.InputError, match=words):
        sirnet.check(FOUR, set={"links.script": "delays.csv", "links.script_period": 6})


@pytest.mark.parametrize("delay", [0, 1, 5])
def test_consensus_under_a_fixed_delay_ends_where_theory_says(delay):
    """A star with three leaves: each edge weighs 1/4, so the hub hears 3/4 and a leaf 1/4."""
    start = np.array([10.0, 1, 2, -3])
    weights = 1 + delay * np.array([3, 1, 1, 1]) / 4
    result = sirnet.run({"model": "linear", "network": {"consensus": {"edges": [[0, 1], [0, 2], [3, 0]]}},
                         "start": {"state": start.tolist()}, "links": {"delay": delay}})
    value = weights @ start / weights.sum()
    np.testing.assert_allclose(result.final[0], value, atol=1e-7)
    assert result.summary["exact"]["consensus_value"] == pytest.approx(value)
    assert result.trials["bias"][0] == pytest.approx(value - start.mean(), abs=1e-7)
    assert result.trials["agreed"][0] == 1


@pytest.mark.parametrize("nodes", [6, 320])
def test_jacobi_agrees_with_a_direct_solve(nodes):
    random = np.random.default_rng(nodes)
    a = random.uniform(-1, 1, (nodes, nodes)) * (random.random((nodes, nodes)) < 5 / nodes)
    np.fill_diagonal(a, 1.2 * np.abs(a).sum(axis=1) + 0.1)
    b = random.normal(size=nodes)
    result = sirnet.run({"model": "linear", "network": {"jacobi": {"a": a, "b": b}},
                         "links": {"delay": {"uniform": [0, 3]}, "loss": 0.1}})
    np.testing.assert_allclose(result.summary["exact"]["solution"], np.linalg.solve(a, b), atol=1e-11)
    np.testing.assert_allclose(result.final[0], np.linalg.solve(a, b), atol=1e-6)
    assert result.trials["solved"][0] == 1


def test_pagerank_agrees_with_a_direct_solve():
    """Page 4 has no links, so it shares its rank among all."""
    edges = [[0, 1], [0, 2], [1, 2], [2, 0], [3, 2], [3, 4], [1, 4]]
    moves = np.zeros((5, 5))
    for page, linked in edges:
        moves[linked, page] = 1
    moves[:, 4] = 1
    ranks = np.linalg.solve(np.eye(5) - 0.85 * moves / moves.sum(axis=0), np.full(5, 0.15 / 5))
    result = sirnet.run({"model": "linear", "network": {"pagerank": {"edges": edges}}, "links": {"delay": 2}})
    np.testing.assert_allclose(result.final[0], ranks, atol=1e-8)
    np.testing.assert_allclose(result.summary["exact"]["solution"], ranks, atol=1e-13)


@pytest.mark.parametrize("diagonal", [0, 0.3])
def test_the_radii_are_those_of_h(diagonal):
    matrix = signed(np.random.default_rng(1), 6, 1.1) + diagonal * np.diag(np.linspace(-2, 1, 6))
    exact = sirnet.check(linear(matrix, 0.7))["exact"]
    h = 0.3 * np.eye(6) + 0.7 * matrix
    assert (exact["spectral_radius"], exact["abs_spectral_radius"]) == pytest.approx((radius(h), radius(np.abs(h))))
