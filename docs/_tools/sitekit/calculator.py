"""The library's sentences and references, as data for the calculator's script."""

import dataclasses
import functools

import sdtref as sdt
from sdtref.designs.discrimination import wording as of_tables
from sdtref.designs.discrimination.analysis import discrimination
from sdtref.designs.forced_choice import wording as of_scores
from sdtref.designs.yes_no.two_by_two import TwoByTwo, rates_of, table_fields
from sdtref.designs.yes_no.wording import WORDING
from sdtref.inference import mover
from sdtref.inference.analysis import NO_ESTIMATE
from sdtref.inference.estimates import intervals_in_words
from sdtref.text import bibliography, markup
from sdtref.text.methods import SOFTWARE
from sitekit.tasks import TASKS, json_script

LEVELS = (90, 95, 99)
# Citations are written out, and italics stay between asterisks.
_STYLE = markup.PLAIN._replace(italic="*{}*")


# The library analyses no rate without its trials, so it has no words for one.
_WITHOUT_TRIALS = {
    "rates": "the hit and false-alarm rates",
    "pc_findings": "The proportion correct was {pc} (chance is 1/{m}); {estimates}.",
}


def _interval(result: TwoByTwo | sdt.ForcedChoice, level: object = "{level}") -> str:
    """The sentences on a result's intervals, with a field for each clause that the data decide."""
    estimates = result._estimates(result._in_sentence)
    if isinstance(result, TwoByTwo):
        clauses = mover.WORDING + "{centring}"
        estimates = [dataclasses.replace(each, wording=clauses) for each in estimates]
    return intervals_in_words(estimates, 0.95).replace("95%", f"{level}%")


def _phrases() -> dict[str, str]:
    fields = table_fields(*rates_of(1, 1, 1, 1), "half_trial")
    phrases = {
        **WORDING,
        **of_tables.WORDING,
        **of_scores.WORDING,
        **_WITHOUT_TRIALS,
        **mover.ADJUSTMENTS,
        **{f"interval_{level}": _interval(sdt.YesNo(**fields), level) for level in LEVELS},
        "score_interval": _interval(sdt.forced_choice(correct=1, n_trials=2, design="2afc")),
        "no_estimate": f"{NO_ESTIMATE.capitalize()}.",
        "software": SOFTWARE,
    }
    for name, task in TASKS.items():
        if task.scored:
            phrases[f"{name}_task"] = task.scored.task
            phrases[f"{name}_observer"] = task.scored.observer
        if task.paired:
            phrases[f"{name}_trials"] = task.paired.trials_wording
            phrases[f"{name}_rates"] = f"{_WITHOUT_TRIALS['rates']} in {task.paired.name}"
            phrases[f"{name}_definitions"] = task.paired.definitions()
            phrases[f"{name}_interval"] = _interval(discrimination(dict(fields), task.paired))
    return phrases


@functools.cache
def wording() -> str:
    """A script element that holds each phrase, the works that it cites, and their references."""
    sources = _phrases()
    data = {
        "phrases": {
            name: {"text": markup.render(source, _STYLE), "keys": markup.cited_keys(source)}
            for name, source in sources.items()
        },
        "references": [
            {"key": key, "text": markup.render(bibliography.apa(key), _STYLE)}
            for key in markup.cited_keys(" ".join(sources.values()))
        ],
    }
    return json_script("wording", data)
