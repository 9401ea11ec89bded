"""The search for the worst case, against theory and against NumPy's own arithmetic."""
import itertools

import numpy as np
import pytest
from helpers import FOUR, ROOT, attempt, command, fm
from patterns import check_certificate, growth, linear, longest_run, radius, read_witness, signed

import sirnet

QUICK = 1e7


def up_to(delay):
    return {"uniform": [0, delay]}


def worst_of(scenario, budget=QUICK, **options):
    return sirnet.worst(scenario, budget=budget, **options).summary["worst"]


def test_proof_and_witness_close_around_the_limit_of_four_links():
    found = sirnet.limit(FOUR, find={"rule.beta": (0.1, 2)}, set={"links.delay": up_to(4), "trials": 20}, worst=True,
                         budget=QUICK).summary["limit"]
    assert found["proved"] <= 1.090138 <= found["broken"] <= 1.002 * found["proved"]
    assert found["value"] > 1.7


def test_plain_limit_check_and_sweep_say_what_random_trials_do_not():
    delays = {"links.delay": up_to(2), "trials": 8}
    limit = sirnet.limit(FOUR, find={"rule.beta": (0.1, 2)}, set=delays, max_doublings=0)
    assert 1.0895 < limit.summary["limit"]["proved"] < 1.090138 and "Random trials do not give" in limit.text
    assert sirnet.check(FOUR, set=delays)["all_patterns"]["bound"] == pytest.approx(0.941524, abs=1e-6)
    assert sirnet.check(FOUR, set={**delays, "links.loss": 0.1})["all_patterns"] == {"converge": True, "bound": None}
    sweep = sirnet.sweep(FOUR, vary={"seed": [1]}, set=delays)
    assert sweep.table["settled_slot_max"][0] == sweep.trials["settled_slot"].max()


def test_a_limit_claims_only_the_values_that_it_checked(tmp_path):
    result = sirnet.limit(FOUR, find="rule.beta=0.05:2:0.05", set={"links.delay": up_to(2)}, max_doublings=0,
                          worst=True, budget=1e6, out="out")
    assert result.summary["limit"]["proved_at"] == pytest.approx(0.05 * np.arange(1, 22))
    assert "at the 21 values of rule.beta that were checked from 0.05 up to 1.05." in result.text
    assert "a pattern breaks it at 1.1" in (tmp_path / "out" / "report.html").read_text()
    assert "proved for every pattern: 1.05" in (tmp_path / "out" / "plots" / "search.svg").read_text()


def test_a_limit_with_no_proof_at_its_ends_does_not_deny_one_between():
    """The pair is safe for weights within 2 of zero."""
    result = sirnet.limit(linear([[0, 0], [0.5, 0]], delay=up_to(1)), find={"network.matrix.0.1": (-3, 3)},
                          max_doublings=0, worst=True, budget=1e6)
    assert result.summary["limit"]["proved_at"] == [] and "no proof for every pattern at network" in result.text


@pytest.mark.parametrize("find", ["slots=5:500", "tolerance=1e-20:1e-3"])
@pytest.mark.parametrize("options", [{}, {"worst": True, "budget": 1e6}])
def test_no_proof_reaches_where_random_trials_lack_slots_or_digits(find, options):
    scenario = linear(signed(np.random.default_rng(0), 3, 0.8), delay=up_to(3))
    found = sirnet.limit(scenario, find=find, max_doublings=0, **options).summary["limit"]
    assert found["succeeds"] == "above" and all(value > found["lo"] for value in found["proved_at"])


def test_a_limit_refuses_a_script_before_any_trial(tmp_path):
    with pytest.raises(sirnet.InputError, match="one pattern already"):
        sirnet.limit(FOUR, find="rule.beta=1:2", set={"links.script": "[[0, 0, 1, 1]]"}, worst=True, out="out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("settings, options, words", [
    ({"links.overrides": "[{from: 0, to: 1, delay: 9}]"}, {}, "0 to 9 slots, each link within its own bounds:"),
    ({"links.loss": 0.1}, {"max_losses": 0}, "0 to 2 slots, none lost:"),
    ({"links.loss": 1}, {}, "Messages are always lost."),
    ({"network.max_power_mw": 0.5}, {}, "also fails with the least delay"),
    ({"network.max_power_mw": 0.5}, {}, "need not meet 'targets_met'"),
    ({"slots": 2}, {}, "slots are not enough"),
    ({"rule.beta": 1.08}, {}, "always 1 slot late.\n"),
])
def test_the_words_say_no_more_than_was_shown(settings, options, words):
    assert words in sirnet.worst(FOUR, set={"links.delay": up_to(2), **settings}, budget=QUICK, **options).text


def test_delay_is_blamed_only_where_it_is_the_cause():
    assert "also fails" not in worst_of(ROOT / "examples" / "three-nodes.yaml")["conclusion"]
    assert "need not meet" in attempt("check", FOUR, "--set=links.loss=0.1", "--set=network.max_power_mw=0.5").stdout


@pytest.mark.parametrize("stalled", [1, "East"])
def test_unused_groups_are_refused_and_a_witness_has_none(stalled):
    groups = {"links.groups": "{east: [0, 1]}", "links.stalls": f"[{{nodes: {stalled}, slots: [3, 5]}}]"}
    with pytest.raises(sirnet.InputError, match="links.groups"):
        sirnet.check(FOUR, set={"links.groups": "{east: [0, 1]}"})
    result = sirnet.worst(FOUR, set={**groups, "links.overrides": "[{from: east, delay: 2}]"}, budget=1e6, out="out")
    assert command("run", "out/witness.yaml", "--out=again")["fingerprint"] == result.fingerprint


def test_the_worst_rate_of_four_links_is_attained():
    found = worst_of(FOUR, set={"links.delay": up_to(2)})
    assert found["verdict"] == "proved" and found["rows"] == 0
    assert (found["found"], found["bound"]) == pytest.approx((0.941524, 0.941524), abs=1e-6)


def test_four_links_can_be_kept_from_settling_until_slot_96():
    result = sirnet.worst(FOUR, set={"links.delay": up_to(4)}, maximise="settled_slot", budget=3e8)
    assert result.summary["worst"]["found"] == result.summary["settled_slot"] >= 96


def test_three_nodes_break_with_three_rows():
    found = worst_of(ROOT / "examples" / "three-nodes.yaml")
    assert found["verdict"] == "broken" and found["rows"] <= 3 and "positive weight" in found["pattern"]
    assert found["found"] == pytest.approx(1.0659646, abs=1e-7)


def test_three_nodes_have_a_steeper_pattern_of_period_5(tmp_path):
    found = worst_of(ROOT / "examples" / "three-nodes.yaml", 1e8, maximise="growth_per_slot", out="out")
    matrix = 0.55 * np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    assert 1.078 < growth(matrix, read_witness(tmp_path / "out", 3)[0], 1) == pytest.approx(found["found"], abs=1e-6)


@pytest.mark.parametrize("step, size, delay, best", [(1, 1.2, 1, 1.1371), (0.5, 1.5, 2, 0.9665), (0.5, 1.5, 4, 1.0444)])
def test_the_search_matches_the_best_known_patterns(step, size, delay, best, tmp_path):
    i, j = np.indices((8, 8))
    weights = ((7919 * i + 104729 * j + 31 * i * j) % 2001 - 1000) / 1000 * (i != j)
    matrix = size * weights / radius(np.abs(weights))
    found = worst_of(linear(matrix, step, delay=up_to(delay)), 1e8, out="out")
    delays, _ = read_witness(tmp_path / "out", 8)
    assert found["found"] >= best - 0.002
    assert growth((1 - step) * np.eye(8) + step * matrix, delays, delay) == pytest.approx(found["found"], abs=1e-4)


def test_delay_breaks_a_recall_of_hopfields_rule(tmp_path):
    scenario = ROOT / "examples" / "papers" / "uykan-1.yaml"
    probe = {"rule": "hopfield", "start": {"state": [-1, 1, 1, -1, -1, -1, -1, -1]}}
    assert sirnet.run(scenario, set=probe).trials["recalled"][0] == 1
    assert worst_of(scenario, 1e8, set={**probe, "links.delay": up_to(2)}, out="out")["verdict"] == "broken"
    assert read_witness(tmp_path / "out", 8)[0].max() <= 2
    assert command("run", "out/witness.yaml", "--out=again")["measures"]["recalled"] == 0


def test_the_search_prefers_a_probe_that_is_recalled_without_delay():
    scenario, hopfield = ROOT / "examples" / "papers" / "uykan-1.yaml", {"rule": "hopfield", "start.probes.distance": 2}
    recalled = sirnet.run(scenario, set=hopfield).trials["recalled"]
    found = worst_of(scenario, 1e8, set={**hopfield, "links.delay": up_to(2)})
    assert not recalled.all() and found["verdict"] == "broken" and recalled[found["trial"]] == 1


def test_delay_breaks_undamped_pricing(tmp_path):
    scenario = ROOT / "examples" / "gaussian-channel.yaml"
    pricing = {"rule": "{name: pricing, step: 1}", "trials": 1, "links.delay": up_to(2)}
    assert sirnet.run(scenario, set={**pricing, "links.delay": 0}).summary["outcome"] == "settled"
    assert worst_of(scenario, set=pricing, criterion="settled", out="out")["verdict"] == "broken"
    assert read_witness(tmp_path / "out", 10)[0].max() in (1, 2)
    assert command("run", "out/witness.yaml", "--out=again")["outcome"] == "oscillating"
    assert worst_of(scenario, set={**pricing, "rule.step": 0.5}, criterion="settled")["verdict"] == "open"


@pytest.mark.parametrize("seed", range(16))
def test_witnesses_and_certificates_hold_on_random_signed_networks(seed, tmp_path):
    random = np.random.default_rng(seed)
    nodes, least = int(random.integers(3, 7)), int(seed % 5 == 4)
    most, losses, idle = least + int(random.integers(1, 4)), seed % 3, 2 * (seed % 4 == 3)
    step = random.choice([0.6, 1, 1.1])
    matrix = signed(random, nodes, 1.6 if seed % 2 else 0.7) + np.diag(random.uniform(-0.05, 0.05, nodes))
    h = (1 - step) * np.eye(nodes) + step * matrix
    scenario = linear(matrix, step, delay={"uniform": [least, most]}, loss=0.2 if losses else 0)
    scenario["schedule"] = "random" if idle else "sync"
    result = sirnet.worst(scenario, max_losses=losses, max_idle=idle, budget=QUICK, out="out")
    found = result.summary["worst"]

    delays, fires = read_witness(tmp_path / "out", nodes)
    links = delays[:, ~np.eye(nodes, dtype=bool)]
    assert ((links == -1) | ((links >= least) & (links <= most))).all() and longest_run(links == -1) <= losses
    assert fires is None or longest_run(~fires) <= idle
    true_growth = growth(h, delays, most + losses, fires)
    assert found["found"] == pytest.approx(true_growth, abs=2e-3)
    assert (found["verdict"] == "proved") == (radius(np.abs(h)) < 1)
    assert (found["verdict"] == "broken") == (true_growth > 1)
    again = command("run", "out/witness.yaml", "--out=again", "--processes=3")
    assert again["fingerprint"] == result.fingerprint and again["run"]["processes"] == 3
    assert again["measures"]["solved"] == (found["verdict"] != "broken")
    if found["verdict"] == "proved":
        z = check_certificate(tmp_path / "out", h, most + losses)
        assert found["bound"] == (None if idle else z) and true_growth <= z
        for period in range(1, 9):
            assert growth(h, random.integers(least, most + 1, (period, nodes, nodes)), most) <= z


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_enumerated_worst(seed):
    """Every pattern of two nodes with a period of up to 4, and every fixed one of three."""
    random = np.random.default_rng(seed)
    nodes, most, periods = (2, 1, (3, 4)) if seed % 2 else (3, 2, (1,))
    matrix = signed(random, nodes, 1.3) + np.diag(random.uniform(-0.6, 0.3, nodes))
    enumerated = 0
    for period in periods:
        delays = np.zeros((period, nodes, nodes), int)
        for choice in itertools.product(range(most + 1), repeat=period * nodes * (nodes - 1)):
            delays[:, ~np.eye(nodes, dtype=bool)] = np.reshape(choice, (period, -1))
            enumerated = max(enumerated, growth(matrix, delays, most))
    found = worst_of(linear(matrix, delay=up_to(most)), 3e7, maximise="growth_per_slot")
    assert found["found"] >= enumerated - 0.001


@pytest.mark.parametrize("settings, options", [
    ({"links.threshold_db": 0.5}, {}),
    ({"links.quantise.bits": 30}, {}),
    ({"links.report_delay": up_to(1), "rule.beta": 0.2}, {}),
    ({"links.send": "on-update", "links.loss": 0.1}, {}),
    ({"links.overrides": "[{from: 0, to: 1, loss: 1}]"}, {}),
    ({"links.outages": "[{from: 0, slots: [5, 9]}]"}, {}),
    ({"rule.decay.slots": 1000}, {}),
    ({"network.max_power_mw": 1.2}, {}),
    ({"network.fading": "{correlation: 0.99}"}, {}),
    ({"rule": "log"}, {}),
    ({"rule": "{name: sigmoid, alpha: 0.52}"}, {}),
    ({"rule": "{formula: needed}"}, {}),
    ({"rule.beta": 1.0902}, {}),
    ({"measure.from_slot": 60}, {}),
    ({}, {"criterion": "settled_slot<500"}),
    ({}, {"rule": fm}),
])
def test_nothing_is_proved_outside_the_certificates_assumptions(settings, options):
    assert worst_of(FOUR, 1e6, set={"links.delay": up_to(2), **settings}, **options)["verdict"] != "proved"


def test_a_formula_gets_a_local_estimate_and_a_witness():
    formula = {"links.delay": up_to(2), "rule": "{formula: 'p + share * (needed - p)', share: 1}"}
    found = worst_of(FOUR, set=formula)
    assert (found["verdict"], found["bound"]) == ("open", None)
    assert found["local_bound"] == pytest.approx(0.941524, abs=1e-5)
    assert worst_of(FOUR, set={**formula, "rule.share": 1.2})["verdict"] == "broken"
    assert worst_of(FOUR, set={"links.delay": up_to(2), "rule.beta": 1.3}, rule=fm)["verdict"] == "broken"


def test_loop_delay_is_broken_above_its_limit_and_open_below():
    """A fixed report delay of 3 is stable up to a gain of 0.3137."""
    verdicts = [worst_of(FOUR, 1e8, set={"links.report_delay": up_to(3), "rule.beta": beta})["verdict"]
                for beta in (0.25, 0.33)]
    assert verdicts == ["open", "broken"]


@pytest.mark.parametrize("rule, has_rate", [("{name: continuous-hopfield, dt: 0.3}", True), ("sigmoid", False)])
def test_neurons_are_certified_by_their_steepest_slope(rule, has_rate):
    """Outputs are tanh(x), whose slope is at most 1."""
    for size in (0.9, 1.05):
        scenario = {"model": "sir-network", "links": {"delay": up_to(2)},
                    "network": {"weights": signed(np.random.default_rng(2), 4, size), "bias": 0.3}}
        found = worst_of(scenario, set={"rule": rule})
        assert (found["verdict"] == "proved", found["bound"] is not None) == (size < 1, size < 1 and has_rate)


def test_a_witness_uses_only_delays_that_can_happen(tmp_path):
    found = worst_of(FOUR, set={"links.delay": "{samples: [0, 4]}", "rule.beta": 1.3}, out="out")
    assert found["verdict"] == "broken" and set(read_witness(tmp_path / "out", 4)[0].flat) <= {0, 4}


def test_no_error_passes_the_bound_in_the_report(tmp_path):
    curves = sirnet.worst(FOUR, set={"links.delay": up_to(2)}, budget=1e8, out="out").read_table("witness_curves")
    bound = curves["most"][curves["curve"] == "bound"]
    for name in ("witness", "random"):
        errors = curves["most"][curves["curve"] == name][:100]
        assert len(errors) > 50 and (errors <= bound[:len(errors)] * 1.001).all()
    assert {"witness.svg", "worst.svg"} <= {path.name for path in (tmp_path / "out" / "plots").iterdir()}


@pytest.mark.parametrize("budget, has_band", [(1e5, False), (1e8, True)])
def test_a_single_random_trial_is_drawn_as_a_line(tmp_path, budget, has_band):
    curves = sirnet.worst(FOUR, set={"links.delay": up_to(2)}, budget=budget, out="out").read_table("witness_curves")
    assert (curves["least"] < curves["most"]).any() == has_band
    assert ("make one line" in (tmp_path / "out" / "report.html").read_text()) != has_band


@pytest.mark.parametrize("options, words", [
    ({"maximise": "speed"}, "no column 'speed'"),
    ({"max_losses": -1}, "whole number"),
    ({"budget": 5}, "from 1e4"),
    ({"set": {"links.script": "[[0, all, all, 1]]"}}, "one pattern already"),
])
def test_bad_input_is_refused(options, words):
    with pytest.raises(sirnet.InputError, match=words):
        sirnet.worst(FOUR, **options)
