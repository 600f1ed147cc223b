import re

from support.pmdata import study

from balmslab import publish

HOSTILE = "<script>alert($x^$)</script>"


def published(run):
    run.predict_agents()
    results = publish(run)
    return results, (run.folder.path / "report.html").read_text()


def test_the_report_leads_with_the_verdict_marks_simulation_and_needs_no_network(make_run):
    _, html = published(make_run())
    assert html.index("Simulated data") < html.index("Did it beat") < html.index("<img") < html.index("<h2")
    assert "the best that any system could expect" in html
    assert html.count('src="data:image/png') == 7
    assert not re.search(r'(src|href)="(?!data:|#)', html)


def test_a_users_and_a_models_text_stay_text(make_run, server):
    server.script = lambda call: {"reasoning": f"</script>{HOSTILE} Steps were 5 on day 2.", "score": 3}
    _, html = published(make_run(cot=True, channels=HOSTILE, channel_sets={HOSTILE: ["steps", "calories"]}))
    assert "<script>alert" not in html
    assert "&lt;script&gt;alert" in html
    assert "not in the data: calories" in html


def test_a_figure_of_an_experiment_is_drawn_when_the_run_varies_what_it_shows(make_run, server):
    server.script = lambda call: {"score": 3}
    run = make_run(lookback=[2, 4], channels=["all", "wearable"], variants=["plain", "other_person"])
    results, html = published(run)
    experiments = {"lookback.png", "sensor_sets.png", "reliance.png"}
    assert experiments <= {file.name for file in run.folder.path.glob("figures/*")}
    assert set(results.leaderboard.query("variant == 'other_person'")["changed_rate"]) == {0}
    assert "health_llm (other person) 0%" in html

    (run.folder.path / "figures" / "mine.png").touch()
    publish(make_run(agents=[]))
    left = {file.name for file in run.folder.path.glob("figures/*")}
    assert "mine.png" in left
    assert not left & {*experiments, "mae_2.png"}


def test_the_papers_backbones_are_shown_beside_its_figures_with_our_departures(make_run, server, tmp_path):
    backbone = server.backbone | {"model": "openai/Qwen/Qwen2.5-7B-Instruct"}
    _, html = published(make_run(dataset="pmdata", data=study(tmp_path / "data"), protocol="balms", backbones=backbone))
    table = html[html.index("Beside the paper") :]
    assert "arXiv:2608.27219" in table
    assert "The paper has 1,448 samples; this run has 5." in table
    assert "calories, which this run has for 0 of its 2 participants" in table
    assert re.search(r"Qwen2.5-7B-Instruct</td><td>health_llm</td>.*?>0\.\d\d</td>", table, re.DOTALL)
    assert "Simulated" not in html


def test_the_answers_fit_a_laptops_first_screen_and_a_phone_never_scrolls_sideways(make_run, server, page):
    server.script = lambda call: {"reasoning": f"Steps were 17 on day 2. {'x' * 300}", "score": 3}
    run = make_run(agents=["health_llm", "rag"], cot=True, baselines=["ridge", "mean"], inputs="sensors+history")
    published(run)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((run.folder.path / "report.html").as_uri())
    picture = page.locator("header img").bounding_box()
    assert page.locator(".answers").count() == 2
    assert picture["y"] + picture["height"] < 720

    links = page.locator("nav a").evaluate_all("links => links.map(link => [link.hash.slice(1), link.text])")
    assert links == page.locator("h2").evaluate_all("headings => headings.map(each => [each.id, each.textContent])")
    assert len(dict(links)) == len(links) > 5

    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
