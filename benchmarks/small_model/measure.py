"""Scores the embedded model. Each result is kept as it comes, so an interrupted run goes on where it stopped.

    python benchmarks/small_model/measure.py basic choice            # or whole, plain, baseline
    python benchmarks/small_model/measure.py BFCL_FOLDER choice --limit 50

`--tuning` takes the cases on which the prompt was tuned; the default is the others.
"""

import argparse
import json
import random
import statistics
from pathlib import Path

import msgspec
from baseline import Baseline

from toolglass import Model
from toolglass.agent.toolbox import REACT_PROMPT
from toolglass.builtin import basic
from toolglass.core.blocking import wait_for
from toolglass.evals import evaluate, load_suite
from toolglass.evals.attempt import Attempt
from toolglass.evals.intervals import rate
from toolglass.evals.scoring import score

CATEGORIES = ("simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance")
BASIC_TUNING, BFCL_HELD_OUT, SEED = 30, 100, 0
MOST_TOKENS = 400


def basic_cases(tuning):
    suite = load_suite("basic")
    tuned = {case.id for case in suite.sample(BASIC_TUNING, SEED).cases}
    cases = [case for case in suite.cases if (case.id in tuned) == tuning]
    random.Random(SEED).shuffle(cases)
    return [(suite, case) for case in cases]


def bfcl_cases(folder, tuning):
    """The categories take turns, so that any multiple of five is balanced."""
    columns = []
    for category in CATEGORIES:
        suite = load_suite(Path(folder) / f"BFCL_v4_{category}.json")
        columns.append([(suite, case) for case in suite.cases])
        random.Random(SEED).shuffle(columns[-1])
    cases = [entry for row in zip(*columns, strict=False) for entry in row]
    return cases[BFCL_HELD_OUT:] if tuning else cases[:BFCL_HELD_OUT]


def engine_seconds(model):
    """The engine's processor time, which a busy machine distorts less than the clock. Linux only."""
    fields = Path(f"/proc/{model.engine.process_id}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / 100


def results(cases, model, mode, file):
    kept = [json.loads(line) for line in file.read_text("utf-8").splitlines()] if file.exists() else []
    known = {result["id"]: result for result in kept}
    for suite, case in cases:
        if case.id not in known:
            if model.engine.status.stage != "ready":
                wait_for(model.warm(REACT_PROMPT, list(basic())))
            before = engine_seconds(model)
            report = evaluate(msgspec.structs.replace(suite, cases=[case]), model, mode=mode)
            result = known[case.id] = msgspec.to_builtins(report.results[0]) | {"cpu": engine_seconds(model) - before}
            if mode == "whole" and case.calls is not None:
                first = [call for call in report.results[0].calls if call.round == 1]
                attempt = Attempt(calls=first, answer=result["answer"])
                result["right_first_calls"] = score(case, attempt, basic(), "choice").passed
            if not result["error"]:
                with file.open("a", encoding="utf-8") as journal:
                    print(json.dumps(result, ensure_ascii=False), file=journal)
        yield known[case.id]


def share(label, outcomes):
    if scored := [outcome for outcome in outcomes if outcome is not None]:
        found = rate(sum(scored), len(scored), len(scored))
        print(f"{label:20} {found.count}/{found.of}  {found.value:.0%} ({found.low:.0%} to {found.high:.0%})")


def summarise(found):
    for measure in ("passed", "right_tool", "right_answer"):
        share(measure, [result[measure] for result in found])
    for tag in sorted({tag for result in found for tag in result["tags"]}):
        share(tag, [result["passed"] for result in found if tag in result["tags"]])
    share("right first calls", [result.get("right_first_calls") for result in found])
    print("untraced figures", sum(len(r["untraced"]) for r in found), "of", sum(r["figures"] for r in found))
    for measure in ("cpu", "seconds"):
        print(f"mean {measure} {statistics.fmean(result[measure] for result in found):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite")
    parser.add_argument("way", choices=["choice", "whole", "plain", "baseline"])
    parser.add_argument("--model", default="local", help="give each model its own --keep")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--keep", type=Path, default=Path("small-model-results"))
    given = parser.parse_args()
    is_basic, mode = given.suite == "basic", "choice" if given.way == "baseline" else given.way
    cases = basic_cases(given.tuning) if is_basic else bfcl_cases(given.suite, given.tuning)
    cases = [(suite, case) for suite, case in cases if case.is_scored_in(mode)][: given.limit]
    model = (Baseline if given.way == "baseline" else Model)(given.model, max_tokens=MOST_TOKENS)
    given.keep.mkdir(parents=True, exist_ok=True)
    found = []
    for result in results(cases, model, mode, given.keep / f"{'basic' if is_basic else 'bfcl'}-{given.way}.jsonl"):
        found.append(result)
        print("pass" if result["passed"] else "FAIL", result["id"], *result["why"], result["error"] or "", flush=True)
    summarise(found)


if __name__ == "__main__":
    main()
