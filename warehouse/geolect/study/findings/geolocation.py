"""The wording of the findings of the area geolocation."""

import pandas as pd

from geolect.study.findings.wording import (
    Figures,
    Wordings,
    fill_template,
    format_sentence,
)
from geolect.study.queries import Study

_NO_SKILL = "the geolocator is no better than guessing"


def _format_scores(figures: Figures) -> str | None:
    test_set = "on {test_document_count:,} texts held out by {held_out_by}"
    if figures["radius_coverage"] is None:
        template = (
            "the right country for {accuracy:.0%} "
            + test_set
            + " (bag of words {baseline_accuracy:.0%}, guessing {guess_accuracy:.0%})"
        )
    else:
        template = (
            "median error {median_km:,.0f} km "
            + test_set
            + " (bag of words {baseline_median_km:,.0f} km, guessing {guess_median_km:,.0f} km); "
            "the 80% radius held {radius_coverage:.0%}"
        )
    if not figures["is_better_than_guessing"]:
        template = f"{_NO_SKILL}: {template}"
    return fill_template(template, figures)


WORDINGS: Wordings = {
    "scores": _format_scores,
    "shared_authors": "{document_count:,} test texts share an author with the training set, "
    "so the scores may be too good",
}


def format_headline(study: Study) -> str:
    """Return the main result in full sentences."""
    rows = study.query_rows("from geolocation_scores").to_dict("records")
    scores_by_model = {row["model"]: row for row in rows}
    if not {"recommended", "bag_of_words"} <= scores_by_model.keys():
        return ""
    scores, baseline = scores_by_model["recommended"], scores_by_model["bag_of_words"]
    if scores["is_better_than_guessing"] is False:  # None if it was not tested
        return format_sentence(_NO_SKILL)
    summary = f"On {scores['test_document_count']:,} texts that it has not seen, the geolocator "
    if pd.isna(scores["radius_coverage"]):
        summary += f"finds the country of {scores['accuracy']:.0%}. "
        summary += f"A plain bag of words finds {baseline['accuracy']:.0%}."
    else:
        summary += f"has a median error of {scores['median_km']:,.0f} km. "
        summary += f"A plain bag of words has {baseline['median_km']:,.0f} km."
    if scores["shared_author_document_count"]:
        summary += " Some of their authors were seen, so this may be too good."
    return summary
