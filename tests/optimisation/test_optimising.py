import re

import pytest
from support.server import follow_schema
from support.traces import analyst

from balmslab import Results, UserError, describe_window, optimise
from balmslab.cases.protocols import people_in
from balmslab.optimisation.compiling import reward

KEYS = {"cot": True, "sim_people": 8, "limit": 16, "optimiser_cases": 8, "channels": "wearable"}
RULE = "Always quote three readings."


def citing(call):
    """Three true readings from the window that was shown last."""
    values = re.findall(r"Steps: \[(.+?)\]", call.text)[-1].split(", ")
    told = [f"Steps were {value} on day {day}." for day, value in enumerate(values, 1) if value != "NaN"]
    return {"reasoning": " ".join(told[:3]), "score": 3}


def compiled_and_run(make_run, tmp_path, **keys):
    program = optimise(make_run(**KEYS, **keys))
    program.save(tmp_path / "compiled.json")
    run = make_run(**KEYS, programs=tmp_path / "compiled.json")
    run.predict_agents()
    return program, run, Results(run)


def test_reward_gives_nothing_for_citing_nothing_or_for_one_false_claim(make_run):
    case = make_run().cases[0][10]
    true = " ".join(f"Steps were {value:.0f} on day {day}." for day, value in enumerate(case.window["steps"][:3], 1))
    assert reward(case, 3, 3, true)[0] == 1
    assert reward(case, 3, 3, "They seem fine.")[0] == 0.5
    assert reward(case, 1, 5, true)[0] == 0.5
    score, feedback = reward(case, 3, 3, f"{true} Steps were 7001 on day 4.")
    assert (score, "False: " in feedback) == (0.5, True)


def test_few_shot_learns_from_dev_participants_and_is_scored_on_the_others(make_run, server, tmp_path):
    server.script = citing
    program, run, results = compiled_and_run(make_run, tmp_path)
    assert "2 examples" in str(program)
    assert set(program.participants) == set(people_in(run.cube, "dev"))
    own = results.predictions.query("variant == 'compiled'")
    assert len(own)
    assert set(own["participant"]).isdisjoint(program.participants)
    assert sum(call.text.count("Steps: [") == 3 for call in server.calls) == len(own)
    held_out = results.leaderboard.query("samples == 'held_out'")
    assert set(held_out["n"]) == {len(own)}
    assert set(zip(held_out["system"], held_out["variant"], strict=True)) >= {
        ("median", ""),
        ("health_llm", "compiled"),
    }


def test_an_agent_with_no_good_answer_of_its_own_is_shown_worked_examples_that_are_true(make_run, server):
    server.script = lambda call: {"reasoning": "Steps were 7001 on day 1.", "score": 3}
    run = make_run(**KEYS)
    demos = optimise(run).state["answer"]["demos"]
    rows = {describe_window(run.cases[0][row]): row for row in range(len(run.cases[0]))}
    assert len(demos) == 2
    for demo in demos:
        row = rows[demo["window"]]
        assert reward(run.cases[0][row], run.cases[0].table["label"][row], demo["score"], demo["reasoning"])[0] == 1


def test_a_worked_example_cites_nothing_that_the_agent_was_not_shown(make_run, server):
    server.script = analyst("print('nothing')")
    assert " 0 examples" in str(optimise(make_run(**KEYS, agents="phia", max_steps=1)))


def test_gepa_keeps_an_instruction_that_makes_the_rationales_true(make_run, server, tmp_path):
    def script(call):
        if "score" not in call.fields:
            return dict.fromkeys(call.fields, RULE) if call.fields else f"```\n{RULE}\n```"
        return citing(call) if RULE in call.text else {"reasoning": "Steps were 7001 on day 1.", "score": 3}

    server.script = script
    program, _, results = compiled_and_run(make_run, tmp_path, optimiser="gepa")
    assert RULE in str(program.state)
    assert results.audit.systems.set_index("variant")["fault_rate"].to_dict() == {"": 1, "compiled": 0}


@pytest.mark.parametrize("agent", ["rag", "raptor", "phia", "grounded"])
def test_any_agent_can_be_compiled_saved_and_run(make_run, server, tmp_path, agent):
    keys = KEYS | {"agents": agent, "cot": False, "limit": 8, "max_steps": 1, "calibration_cases": 0, "lookback": 3}
    server.script = lambda call: follow_schema(call) | ({"score": 3} if "score" in call.fields else {})
    program = optimise(make_run(**keys))
    assert " 0 examples" not in str(program)
    program.save(tmp_path / "compiled.json")
    predictions = make_run(**keys | {"agents": [], "programs": tmp_path / "compiled.json"}).predict_agents()
    assert set(zip(predictions["system"], predictions["failed"], strict=True)) == {(agent, False)}


@pytest.mark.parametrize(
    ("text", "message"), [("{", "not a saved program"), ('{"format_version": 2}', "newer"), (None, "Cannot read")]
)
def test_a_file_that_is_no_program_is_refused(make_run, tmp_path, text, message):
    if text:
        (tmp_path / "compiled.json").write_text(text)
    with pytest.raises(UserError, match=message):
        make_run(programs=tmp_path / "compiled.json").check()


def test_a_program_for_another_target_is_refused(make_run, tmp_path):
    optimise(make_run(**KEYS)).save(tmp_path / "compiled.json")
    with pytest.raises(UserError, match="compiled for stress"):
        make_run(programs=tmp_path / "compiled.json", target="mood").check()
