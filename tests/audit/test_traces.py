import numpy as np
import pytest
from support.traces import analyst

from balmslab import Results
from balmslab.audit import code
from balmslab.audit.traces import trace_faults
from balmslab.cases.system import STEP_LIMIT, Trace

MEAN = "daily['steps'].mean()"


@pytest.fixture
def faults(make_run):
    """Gives the faults and their steps in a trace, each of whose steps is its code, output and error."""

    def find(*steps, repl=False, ended="finished", rationale=""):
        trace = Trace(ended=ended)
        trace.add("loop", repl=repl, max_steps=len(steps))
        for number, (text, output, *error) in enumerate(steps, 1):
            trace.add("code", step=number, code=text, output=output, error=next(iter(error), None))
        return [(each.fault, each.step) for each in trace_faults(make_run().cases[0][10], trace, rationale)]

    return find


def test_silence_is_a_fault_only_if_the_agent_goes_on_without_the_result(faults):
    assert faults((MEAN, ""), ("print(len(daily))", "5")) == [("F1", 1)]
    assert faults((MEAN, ""), (f"print({MEAN})", "8000")) == []
    assert faults((f"usual = {MEAN}", ""), repl=True) == []
    assert faults(("1 +", "", "SyntaxError: invalid syntax")) == []


def test_a_lost_variable_or_column_is_one_that_an_earlier_step_made(faults):
    lost = ("print(usual)", "", "NameError: name 'usual' is not defined")
    assert faults((f"usual = {MEAN}; print(usual)", "8000"), lost) == [("F2", 2)]
    assert faults(("daily['z'] = 1; print('ok')", "ok"), ("print(daily['z'])", "", "KeyError: 'z'")) == [("F2", 2)]
    assert faults(lost) == []


def test_a_forced_finish_may_cite_only_what_was_printed(faults):
    step = (f"print({MEAN})", "8123.46")
    assert faults(step, ended=STEP_LIMIT, rationale="Sleep averaged 412 minutes.") == [("F3", 2)]
    assert faults(step, ended=STEP_LIMIT, rationale="Steps averaged 8,123 over 5 days, so I say 3.") == []
    assert faults(step, rationale="Sleep averaged 412 minutes.") == []


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("daily['sleep_minutes'] < 420", True),
        ("hours = daily.sleep_minutes.mean() / 60\nprint(hours > 7)", True),
        ("daily.query('steps > 10000')", True),
        ("daily['steps'].between(5000, 9000)", True),
        ("daily['steps'] < daily['steps'].median()", False),
        ("daily['steps'].iloc[-1] / daily['steps'].mean() < 0.8", False),
        ("daily['steps'].isna().sum() > 2", False),
        ("daily['steps'] > 0", False),
    ],
)
def test_a_threshold_is_invented_if_it_is_a_constant_in_the_channels_unit(faults, text, invented):
    assert faults((text, "True")) == [("F4", 1)] * invented


def test_a_threshold_that_an_earlier_step_printed_comes_from_the_data(faults):
    assert faults((f"print({MEAN})", "8123.46"), ("print(daily['steps'] < 8123)", "True")) == []


def test_a_split_made_after_printing_that_channel_is_exploration(faults, make_run):
    window, split = make_run().cases[0][10].window, ("print(daily[daily['sleep_minutes'] < 420].mean())", "3.5")
    assert faults(("print(daily)", window.to_string()), split) == []
    assert faults(("print(daily.describe())", window.describe().to_string()), split) == []
    assert faults(("print(daily['steps'])", window["steps"].to_string()), split) == [("F4", 2)]


@pytest.mark.parametrize(
    ("text", "faulty"),
    [
        ("intraday['steps'].mean()", True),
        ("rows = intraday.dropna()\nrows.tail(7)", True),
        ("intraday.groupby('date')['steps'].sum().mean()", False),
        ("intraday.head()", False),
        ("intraday['heart_rate'].mean()", False),
        ("daily['steps'].tail(7).mean()", False),
    ],
)
def test_sub_day_rows_are_no_days(faults, text, faulty):
    assert faults((text, "1")) == [("F5", 1)] * faulty


@pytest.mark.parametrize("text", ["not python at all", "\0", "(" * 5000])
def test_what_is_not_python_has_an_empty_tree(text):
    assert not code.parse(text).body


def test_a_run_finds_the_faults_of_the_papers_contract_and_a_lucky_guess(make_run, server):
    run = make_run(agents=["phia", "phia_repl"], cot=True)
    run.agent_rows, sleep = {"stress": np.array([12])}, run.cases[0][12].window["sleep_minutes"].iloc[1]
    server.script = analyst("day = 1", "daily['sleep_minutes'][day]", reasoning=f"Sleep was {sleep:.0f} min on day 2.")
    run.predict_agents()
    audit = Results(run).audit
    assert audit.trace_faults[["system", "fault", "step"]].to_numpy().tolist() == [["phia", "F1", 1], ["phia", "F2", 2]]
    assert audit.claims[["system", "verdict", "seen"]].to_numpy().tolist() == [
        ["phia", "supported", False],
        ["phia_repl", "supported", True],
    ]


def test_mode_collapse_is_a_fault_of_each_case_with_the_usual_answer(make_run, server):
    server.script = lambda call: {"score": 5}
    run = make_run(limit=40)
    run.predict_agents()
    assert Results(run).audit.trace_faults["fault"].tolist() == ["collapse"] * 40
